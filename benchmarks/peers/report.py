"""One run's figures as Markdown tables and as a chart."""

from typing import Any

from .engines import Meilisearch, OpenSearch
from .systems import Product

Figures = dict[str, Any]

MIXED, READ_ONLY, PLAIN = "This project, 5% selections", "read-only", "in a plain Django site"
UPDATING, EDITED = "OpenSearch, 5% new weights", "read-only, beside 100 edits a second"


def table(loads: Figures) -> str:
    lines = ["| System | Requests/s | p50, ms | p99, ms |", "|---|--:|--:|--:|"]
    for name, run in loads.items():
        lines.append(f"| {name} | {run['rate']:,.0f} | {run['p50_ms']:.1f} | {run['p99_ms']:.1f} |")
    return "\n".join(lines)


def tables(figures: Figures) -> str:
    loads, started, writes = figures["loads"], figures["started"], figures["writes"]
    mixed, read, peer = loads[MIXED], loads[READ_ONLY], loads[OpenSearch.name]
    ours = started[Product.name]
    ratios = {
        "Requests/s with selections, OpenSearch without": mixed["rate"] / peer["rate"],
        "The same, OpenSearch with new weights": writes[MIXED]["rate"] / writes[UPDATING]["rate"],
        "Requests/s read-only, OpenSearch": read["rate"] / peer["rate"],
        "p99 with selections, OpenSearch without": mixed["p99_ms"] / peer["p99_ms"],
        "Requests/s beside edits, without": writes[EDITED]["rate"] / writes[READ_ONLY]["rate"],
        "Seconds to load, Meilisearch": ours["seconds"] / started[Meilisearch.name]["seconds"],
    }
    starts = ["| System | Seconds to load | Requests/s, cold | p99, ms |", "|---|--:|--:|--:|"]
    for name, run in started.items():
        cold = f"{run['cold_rate']:,.0f} | {run['cold_p99_ms']:.1f}"
        starts.append(f"| {name} | {run['seconds']:.0f} | {cold} |")
    compared = ["| Measure, against | Ratio |", "|---|--:|"]
    compared += [f"| {name} | {ratio:.2f} |" for name, ratio in ratios.items()]
    memory = "Bytes a title: {local:.0f} in the local index, {redis:.0f} in Redis".format(
        **figures["bytes"]
    )
    command = "The import took {command_seconds:.0f} s, and {peak_mb:.0f} MB at its peak".format(
        **ours
    )
    return "\n\n".join(
        [table(loads), table(writes), "\n".join(starts), "\n".join(compared), memory, command]
    )


def chart(loads: Figures) -> str:
    rates = {name: run["rate"] for name, run in loads.items()}
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 288" role="img"'
        ' font-family="sans-serif" font-size="14" fill="#1f2933">',
        "<title>Requests a second</title>",
        '<rect width="680" height="288" rx="8" fill="#fff"/>',
        '<text x="220" y="28" font-weight="bold">Requests a second, 16 connections</text>',
    ]
    colours = ["#2457d6", *["#7c9ce8"] * 3, *["#9aa5b1"] * 3]
    for row, ((name, rate), colour) in enumerate(zip(rates.items(), colours, strict=True)):
        top, width = 44 + 34 * row, round(390 * rate / max(rates.values()))
        parts += [
            f'<text x="210" y="{top + 17}" text-anchor="end">{name}</text>',
            f'<rect x="220" y="{top}" width="{width}" height="24" rx="3" fill="{colour}"/>',
            f'<text x="{228 + width}" y="{top + 17}">{rate:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
