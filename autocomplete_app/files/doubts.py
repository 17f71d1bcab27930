"""What looks wrong about an import's plan, though it may be meant."""

import shlex
from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile

from django.utils.translation import gettext as _

from . import changes, sources
from .columns import EXTRA_FIELDS, words
from .errors import quote
from .options import Options
from .reader import Reader
from .staging import IS_IN_REACH, MATCHES, PAIRS, SKIPPED, STAGE, TITLES, Staged
from .summary import Summary
from .texts import tidy

# Merged rows whose cells are compared, to find a pair that differs in more than white space.
_COMPARED = 100


def about_rows(staged: Staged, reader: Reader) -> Iterator[str]:
    """Rows that were merged though they differ. The file is read again, as far as those rows."""
    differing = f"{SKIPPED} WHERE differs AND line <> kept_line"
    query = f"SELECT line, kept_line, title FROM {differing} ORDER BY line LIMIT {_COMPARED}"
    if not (pairs := staged.run(query).fetchall()):
        yield from _on_one_line(staged)
        return
    lines = {line for pair in pairs for line in pair[:2]}
    last, rows = max(lines), {}
    with closing(reader.again().rows()) as every:
        for line, names, cells in takewhile(lambda row: row[0] <= last, every):
            if line in lines:
                labels = (name or str(at) for at, name in enumerate(names or (), 1))
                rows[line] = {n: tidy(str(c)[:2000]) for n, c in zip(labels, cells, strict=False)}
    columns = reader.reading.columns
    for line, kept, title in pairs:
        one, other = rows.get(line, {}), rows.get(kept, {})
        if names := [name for name in one | other if one.get(name, "") != other.get(name, "")]:
            facts = {"line": line, "kept": kept, "title": quote(title), "column": quote(names[0])}
            text = _(
                "Lines %(line)d and %(kept)d differ in %(column)s, but are taken for one title,"
                " %(title)s. Only line %(kept)d is used."
            )
            count = _further(staged.count(differing) - 1)
            yield " ".join(filter(None, [text % facts, count, _remedy(names, columns)]))
            return


def note_extras(reader: Reader, summary: Summary) -> None:
    """Columns with a field's name, whose values were taken for another program's."""
    decided = {*reader.options.columns, *reader.reading.columns}
    for name in reader.reading.ignored:
        field = "collection" if words(name) == "collection" else name.strip().lower()
        if field in EXTRA_FIELDS and field not in decided:
            text = _("%(column)s may mean something else. To use it: --column %(flag)s.")
            text %= {"column": quote(name), "flag": f"{field}={name.strip()}"}
            if field == "collection" and not reader.options.collection:
                place = _("Every row goes to the default collection, which is public.")
                summary.warnings.append(f"{place} {text}")
            else:
                summary.notes.append(text)


def _on_one_line(staged: Staged) -> Iterator[str]:
    """JSON can have all its objects on one line, which then does not tell them apart."""
    if found := staged.run(f"SELECT line, title FROM {SKIPPED} WHERE differs LIMIT 1").fetchone():
        text = _(
            "Line %(line)d has objects that differ, but are taken for one title, %(title)s."
            " To keep each, choose a key or a detail that tells them apart (--column key=NAME)."
        )
        yield text % {"line": found[0], "title": quote(found[1])}


def _remedy(differing: list[str], columns: dict[str, list[str]]) -> str:
    if key := columns.get("key"):
        text = _("If %s does not identify a title, choose another key or none (--column key=).")
        return text % quote(key[0])
    free = [name for name in differing if name not in columns.get("popularity", ())]
    if not free or not free[0].isprintable():
        return _("To keep both, add a column that tells them apart (--column key=NAME).")
    field = "key" if "detail" in columns else "detail"
    flag = shlex.quote(f"{field}={free[0][:200]}")
    text = _("To keep both, choose %(column)s as the %(field)s (--column %(flag)s).")
    return text % {"column": quote(free[0]), "field": field, "flag": flag}


def about_plan(staged: Staged, summary: Summary, options: Options) -> Iterator[str]:
    if summary.added:
        yield from _similar(staged)
    if staged.is_export and options.log_scale and _has_popularity(staged):
        yield _(
            "An export holds popularity as it was stored. If that was on a log scale already,"
            " leave the log scale (--log-scale) off, or it is applied twice."
        )
    if staged.is_export or not staged.fields:
        return
    if summary.added and "popularity" not in options.columns and not _has_popularity(staged):
        yield _(
            "No popularity was found, so new titles rank alike until they are picked."
            " If a column holds one, choose it (--column popularity=NAME)."
        )
    if _has_popularity(staged) and _was_on_log_scale(staged, options) == (not options.log_scale):
        yield (
            _("This source's last file was not put on a log scale (--log-scale), and this one is.")
            if options.log_scale
            else _(
                "This source's last file was put on a log scale (--log-scale), and this one is not."
            )
        )
    if summary.updated > 2 and "key" in staged.fields:
        renamed = staged.count(f"{PAIRS} AND s.folded <> t.folded")
        if renamed > 2 and 2 * renamed > staged.count(MATCHES):
            yield _(
                "Most of these keys belonged to titles of another name, whose picks they take."
                " If they only number the rows, leave the key out (--column key=)."
            )
    stored = f"{TITLES} t WHERE t.source = %(source)s AND {IS_IN_REACH}"
    if summary.added and not staged.exists(stored):
        for name in set(sources.names(options.collection)) - {options.source_name}:
            if name.casefold() == options.source_name.casefold():
                text = _("The source %(new)s is new, and is not the source %(stored)s.")
                yield text % {"new": quote(options.source_name), "stored": quote(name)}


def _similar(staged: Staged) -> Iterator[str]:
    rows = changes.similar(staged)
    if first := next(rows, None):
        facts = {"line": first.line, "title": quote(first.title), "resembles": first.text}
        text = _("Line %(line)d: %(title)s is added as a new title, but %(resembles)s.") % facts
        more = sum(1 for _row in rows)
        yield f"{text} {_further(more)}".strip()


def _further(count: int) -> str:
    return _("Further such rows: %s.") % f"{count:,}" if count else ""


def _has_popularity(staged: Staged) -> bool:
    return "popularity" in staged.fields and staged.exists(f"{STAGE} WHERE popularity > 0")


def _was_on_log_scale(staged: Staged, options: Options) -> bool | None:
    remembered = sources.remembered(staged.source, options.collection).options.get("log_scale")
    if remembered is not None:
        return bool(remembered)
    # Older versions remembered nothing, but the numbers may show it.
    scaled = "s.popularity > 0 AND abs(ln(1 + s.popularity) - t.popularity) < 1e-9"
    return staged.exists(f"{PAIRS} AND {scaled} AND t.popularity > 0") or None
