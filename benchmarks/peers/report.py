"""One run's figures as Markdown tables and as a chart."""

from typing import Any

Figures = dict[str, Any]


def _loads(
    ours: Figures, meilisearch: Figures, opensearch: Figures, starts: Figures
) -> dict[str, Figures]:
    return {
        "This project": ours["read"],
        "with 5% selections": ours["mixed"],
        "with the answer cache off": ours["uncached"],
        "OpenSearch, starts only": starts["read"],
        "OpenSearch": opensearch["read"],
        "Meilisearch": meilisearch["read"],
    }


def tables(ours: Figures, meilisearch: Figures, opensearch: Figures, starts: Figures) -> str:
    lines = ["| System | Requests/s | p50, ms | p99, ms |", "|---|--:|--:|--:|"]
    for name, run in _loads(ours, meilisearch, opensearch, starts).items():
        lines.append(f"| {name} | {run['rate']:,.0f} | {run['p50_ms']:.1f} | {run['p99_ms']:.1f} |")
    read, big, small = ours["read"], ours["lookups"], ours["small_lookups"]
    loaded = ours["load"]["seconds"]
    ratios = {
        "Requests/s against Meilisearch": (read["rate"], meilisearch["read"]["rate"]),
        "Requests/s against OpenSearch": (read["rate"], opensearch["read"]["rate"]),
        "Requests/s against OpenSearch, starts only": (read["rate"], starts["read"]["rate"]),
        "p99 against Meilisearch": (read["p99_ms"], meilisearch["read"]["p99_ms"]),
        "p99 against OpenSearch": (read["p99_ms"], opensearch["read"]["p99_ms"]),
        "Requests/s with selections against without": (
            ours["mixed"]["rate"],
            ours["plain"]["rate"],
        ),
        "Lookup p99, all titles against 10,000": (big["plain_p99_ms"], small["plain_p99_ms"]),
        "Typo p99 against plain": (big["typo_p99_ms"], big["plain_p99_ms"]),
        "Any-order p99 against plain": (big["any_order_p99_ms"], big["plain_p99_ms"]),
        "Load seconds against Meilisearch": (loaded, meilisearch["load"]["seconds"]),
        "Load seconds against OpenSearch": (loaded, opensearch["load"]["seconds"]),
        "The same, with its merge": (loaded, opensearch["load"]["merged_seconds"]),
        "Load seconds against OpenSearch, starts only": (loaded, starts["load"]["seconds"]),
        "Import's peak MB against 10,000": (ours["load"]["peak_mb"], ours["small_load"]["peak_mb"]),
    }
    lines += ["", "| Measure | Ours | Other | Ratio |", "|---|--:|--:|--:|"]
    for name, (one, other) in ratios.items():
        lines.append(f"| {name} | {one:,.2f} | {other:,.2f} | {one / other:.2f} |")
    return "\n".join([*lines, "", f"Redis bytes a title: {big['redis_bytes_per_title']:.0f}"])


def chart(ours: Figures, meilisearch: Figures, opensearch: Figures, starts: Figures) -> str:
    rates = {
        name: run["rate"] for name, run in _loads(ours, meilisearch, opensearch, starts).items()
    }
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 254" role="img"'
        ' font-family="sans-serif" font-size="14" fill="#1f2933">',
        "<title>Requests a second</title>",
        '<rect width="680" height="254" rx="8" fill="#fff"/>',
        '<text x="200" y="28" font-weight="bold">Requests a second, 16 connections</text>',
    ]
    colours = ["#2457d6", "#7c9ce8", "#7c9ce8", "#9aa5b1", "#9aa5b1", "#9aa5b1"]
    for row, ((name, rate), colour) in enumerate(zip(rates.items(), colours, strict=True)):
        top, width = 44 + 34 * row, round(400 * rate / max(rates.values()))
        parts += [
            f'<text x="190" y="{top + 17}" text-anchor="end">{name}</text>',
            f'<rect x="200" y="{top}" width="{width}" height="24" rx="3" fill="{colour}"/>',
            f'<text x="{208 + width}" y="{top + 17}">{rate:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
