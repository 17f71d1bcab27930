"""The product against Meilisearch and OpenSearch: `python -m benchmarks.peers --help`."""
