"""One run's figures as Markdown tables and as a chart."""

from typing import Any

Figures = dict[str, Any]


def tables(figures: Figures) -> str:
    loads, p99 = figures["loads"], figures["lookups"]
    lines = ["| System | Requests/s | p50, ms | p99, ms |", "|---|--:|--:|--:|"]
    for name, run in loads.items():
        lines.append(f"| {name} | {run['rate']:,.0f} | {run['p50_ms']:.1f} | {run['p99_ms']:.1f} |")
    ours, mixed, _, *peers = loads
    read, load = loads[ours], figures[ours]["load"]
    ratios = {
        **{f"Requests/s, {peer}": (read["rate"], loads[peer]["rate"]) for peer in peers},
        **{f"p99, {peer}": (read["p99_ms"], loads[peer]["p99_ms"]) for peer in peers},
        **{
            f"Seconds to load, {peer}": (load["seconds"], figures[peer]["load"]["seconds"])
            for peer in peers
        },
        "Requests/s with selections, without": (loads[mixed]["rate"], read["rate"]),
        "Lookup p99, all titles, 10,000": (p99["all plain"], p99["small plain"]),
        "Typo p99, plain": (p99["all typo"], p99["all plain"]),
        "Any-order p99, plain": (p99["all any_order"], p99["all plain"]),
        "Import's peak MB, all titles, 10,000": (
            load["peak_mb"],
            figures["small"]["load"]["peak_mb"],
        ),
    }
    lines += ["", "| Measure, against | Ours | Other | Ratio |", "|---|--:|--:|--:|"]
    for name, (one, other) in ratios.items():
        lines.append(f"| {name} | {one:,.2f} | {other:,.2f} | {one / other:.2f} |")
    return "\n".join([*lines, "", f"Redis bytes a title: {figures['redis_bytes']:.0f}"])


def chart(loads: Figures) -> str:
    rates = {name: run["rate"] for name, run in loads.items()}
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
