"""Meilisearch and OpenSearch, each set up to suggest titles by popularity as fast as it can."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from .catalogue import Catalogue
from .systems import System, free_port


def _lines(rows: Sequence[object]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


class Meilisearch(System):
    name, health = "Meilisearch", "/health"
    warm_after = 30_000

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        flags = ["--no-analytics", "--log-level=ERROR", "--http-payload-size-limit=1000000000"]
        return [self.programs / "bin/meilisearch", f"--http-addr=127.0.0.1:{self.port}", *flags], {}

    def load(self, catalogue: Catalogue) -> dict[str, float]:
        rows = enumerate(zip(catalogue.titles, catalogue.popularity, strict=True), 1)
        body = _lines([{"id": n, "title": title, "popularity": p} for n, (title, p) in rows])
        settings = {
            "searchableAttributes": ["title"],
            "displayedAttributes": ["id", "title"],
        }
        # Without popularity it keeps its own rules, which weigh how well the words fit.
        if any(catalogue.popularity):
            settings["rankingRules"] = ["words", "typo", "popularity:desc"]
        self._wait(self.ask("PATCH", "/indexes/titles/settings", settings))
        began = time.perf_counter()
        self._wait(self.ask("POST", "/indexes/titles/documents?primaryKey=id", body, "x-ndjson"))
        return {"seconds": time.perf_counter() - began}

    def _wait(self, task: Any) -> None:
        while (found := self.ask("GET", f"/tasks/{task['taskUid']}"))["status"] != "succeeded":
            if found["status"] == "failed":
                raise SystemExit(f"Meilisearch: {found['error']}")
            time.sleep(0.2)

    def path(self, typed: str) -> str:
        return f"/indexes/titles/search?limit=5&q={quote(typed, safe='')}"

    def titles(self, reply: Any) -> list[str]:
        return [row["title"] for row in reply["hits"]]


class OpenSearch(System):
    name, health = "OpenSearch", "/_cluster/health?wait_for_status=green"
    warm_after = 600_000
    fields: list[str] | bool = ["title"]
    properties: ClassVar = {"suggest": {"type": "completion", "analyzer": "folding"}}
    order: ClassVar[dict[str, str]] = {}

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        home = self.folder / "home"
        if not home.exists():
            shutil.copytree(self.programs / "libexec/opensearch", home)
            (home / "plugins").mkdir(exist_ok=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        java = {"OPENSEARCH_JAVA_HOME": str(self.programs / "lib/jvm")}
        options: dict[str, Any] = {
            "env": {**os.environ, **java, "OPENSEARCH_JAVA_OPTS": "-Xms3g -Xmx3g"}
        }
        if os.geteuid() == 0:  # It refuses to run as root.
            subprocess.run(["chown", "-R", "nobody", self.folder], check=True)
            self.folder.parent.chmod(0o755)
            options["user"] = "nobody"
        return [home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())], options

    def load(self, catalogue: Catalogue) -> dict[str, float]:
        rows: list[object] = []
        for n, (title, p) in enumerate(zip(catalogue.titles, catalogue.popularity, strict=True), 1):
            rows += [{"index": {"_id": n}}, self.document(title, p)]
        bodies = [_lines(rows[start : start + 20_000]) for start in range(0, len(rows), 20_000)]
        folding = {"tokenizer": "standard", "filter": ["lowercase", "asciifolding"]}
        index = {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1}
        definition = {
            "settings": {**index, **self.order, "analysis": {"analyzer": {"folding": folding}}},
            "mappings": {"dynamic": False, "properties": self.properties},
        }
        self.ask("PUT", "/titles", definition)
        began = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as senders:
            if any(senders.map(self._bulk, bodies)):
                raise SystemExit("OpenSearch refused some titles.")
        self.ask("POST", "/titles/_refresh")
        seconds = time.perf_counter() - began
        self.ask("POST", "/titles/_forcemerge?max_num_segments=1")
        self.ask("POST", "/titles/_refresh")
        return {"seconds": seconds, "merged_seconds": time.perf_counter() - began}

    def document(self, title: str, popularity: int) -> object:
        """The suggester matches only the start of an input, so each later word needs its own."""
        words = title.split()
        later = [" ".join(words[start:]) for start in range(1, len(words))]
        inputs = [
            {"input": title, "weight": popularity},
            {"input": later, "weight": popularity // 10},
        ]
        return {"title": title, "suggest": inputs}

    def selection(self, catalogue: Catalogue, title_id: int, typed: str) -> tuple[str, object]:
        """It stores the title's new weight."""
        title, popularity = catalogue.titles[title_id - 1], catalogue.popularity[title_id - 1]
        return f"/titles/_doc/{title_id}", self.document(title, popularity + 1)

    def show_updates(self) -> None:
        """Within a second, as ours do. Its one merged segment is then no longer alone."""
        self.ask("PUT", "/titles/_settings", {"refresh_interval": "1s"})

    def _bulk(self, body: bytes) -> bool:
        return bool(
            self.ask("POST", "/titles/_bulk?filter_path=errors", body, "x-ndjson")["errors"]
        )

    def search(self, typed: str) -> dict[str, object]:
        return {"suggest": {"s": {"prefix": typed, "completion": {"field": "suggest", "size": 5}}}}

    def path(self, typed: str) -> str:
        source = json.dumps({"_source": self.fields, **self.search(typed)}, separators=(",", ":"))
        return (
            f"/titles/_search?source_content_type=application/json&source={quote(source, safe='')}"
        )

    def titles(self, reply: Any) -> list[str]:
        options = reply["suggest"]["s"][0]["options"]
        return [row["_source"]["title"] if self.fields else row["text"] for row in options]


class OpenSearchStarts(OpenSearch):
    """An easier job: only the start of a title matches, and the input itself is the answer."""

    name, fields = "OpenSearch, starts only", False

    def document(self, title: str, popularity: int) -> object:
        return {"suggest": {"input": title, "weight": popularity}}


class OpenSearchWords(OpenSearch):
    """For words in any order, and misspelt. The index's order lets a search stop at five hits."""

    properties: ClassVar = {
        "title": {"type": "text", "analyzer": "folding", "index_options": "docs"},
        "popularity": {"type": "long"},
    }
    warm_after = 100_000
    order: ClassVar = {"sort.field": "popularity", "sort.order": "desc"}

    def document(self, title: str, popularity: int) -> object:
        return {"title": title, "popularity": popularity}

    def search(self, typed: str) -> dict[str, object]:
        words = {"query": typed, "operator": "and", "fuzziness": "AUTO:4,7", "prefix_length": 1}
        order = {"sort": {"popularity": "desc"}, "track_total_hits": False}
        return {"query": {"match": {"title": words}}, "size": 5, **order}

    def titles(self, reply: Any) -> list[str]:
        return [row["_source"]["title"] for row in reply["hits"]["hits"]]
