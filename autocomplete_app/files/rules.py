"""Block rules in and out of files: one term a line, or CSV with a `term` column."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ..blocking.letters import normal
from ..models import BlockRule, RuleImport
from ..moderation import history
from . import cells
from .errors import BadFile, quote

MAX_RULES = 100_000
_FLAGS = ("exact", "exception", "accents", "enabled")
COLUMNS = ("term", *_FLAGS, "reason", "note", "expires_at", "language")
_TRUTH = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@dataclass
class RuleFile:
    """A file that has been read. Nothing is stored yet."""

    new: list[BlockRule] = field(default_factory=list)
    known: int = 0
    other_languages: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    # Lines that hold no term, such as a lone *, and lines that stop the import.
    skipped: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def in_force(self) -> list[BlockRule]:
        now = timezone.now()
        return [r for r in self.new if r.enabled and not (r.expires_at and r.expires_at <= now)]


def read_rules(
    lines: Iterable[str],
    *,
    languages: Collection[str] = (),
    reason: str = BlockRule.Reason.OTHER,
    accents: bool = False,
) -> RuleFile:
    """`reason` and `accents` are for the rows that do not give their own."""
    file = RuleFile()
    wanted = {language.lower() for language in languages}
    seen = set(map(_identity, BlockRule.objects.only("term", *_FLAGS)))
    try:
        for line, row in _rows(iter(lines)):
            language = row.get("language", "").lower()
            file.languages[language] += 1
            if file.languages.total() > MAX_RULES:
                raise BadFile(_("A file has at most %s rules.") % f"{MAX_RULES:,}", line)
            if wanted and language not in wanted:
                file.other_languages += 1
            elif not normal(row.get("term", "")).strip("* "):
                file.skipped.append(str(BadFile(_("There is no term here."), line)))
            elif rule := _rule(file, line, BlockRule(reason=reason, accents=accents), row):
                if _identity(rule) in seen:
                    file.known += 1
                else:
                    seen.add(_identity(rule))
                    file.new.append(rule)
    except BadFile as error:
        file.errors.append(str(error))
    else:
        for language in sorted(wanted - file.languages.keys()):
            file.errors.append(_("The file has no rule in the language %s.") % quote(language))
    del file.languages[""]
    return file


def _identity(rule: BlockRule) -> tuple[object, ...]:
    return tuple(normal(rule.term).split()), rule.exact, rule.exception, rule.accents


def _rows(lines: Iterator[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with the line on which it begins."""
    first = next(lines, "")
    for delimiter in ",;\t":
        header = [name.strip().strip('"').lower() for name in first.split(delimiter)]
        if "term" in header:
            break
    else:
        terms = enumerate(map(str.strip, chain([first], lines)), 1)
        yield from ((line, {"term": term}) for line, term in terms if term)
        return
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    line = 2
    try:
        for row in reader:
            values = [cells.unescape(cell).strip() for cell in row]
            if any(values[len(header) :]):
                raise BadFile(_("This row has more cells than the header."), line)
            if any(values):
                yield line, dict(zip(header, values, strict=False))
            line = reader.line_num + 2
    except csv.Error as error:
        raise BadFile(_("This is not valid CSV: %s.") % error, line) from None


def _rule(file: RuleFile, line: int, rule: BlockRule, row: dict[str, str]) -> BlockRule | None:
    """Fill in a rule from a row, or note what is wrong with the row."""
    try:
        for name in filter(row.get, COLUMNS):
            value = row[name].lower() if name in (*_FLAGS, "reason") else row[name]
            if name in _FLAGS and value not in _TRUTH:
                raise ValidationError({name: _("Write yes or no.")})
            setattr(rule, name, _TRUTH[value] if name in _FLAGS else value)
        rule.clean_fields(exclude=["author", "batch", "applied_at"])
        rule.clean()
    except ValidationError as error:
        for name, messages in error.message_dict.items():
            file.errors.append(str(BadFile(f"{name}: {' '.join(messages)}", line)))
        return None
    if rule.expires_at and timezone.is_naive(rule.expires_at) and timezone.now().tzinfo:
        rule.expires_at = timezone.make_aware(rule.expires_at)
    return rule


@transaction.atomic
def store_rules(file: RuleFile, name: str, user: history.User = None) -> RuleImport | None:
    """Add a file's new rules as one batch, which can be undone. None if it has none."""
    if file.errors:
        raise BadFile("\n".join(file.errors))
    if not file.new:
        return None
    batch = RuleImport.objects.create(name="".join(filter(str.isprintable, name))[:255])
    for rule in file.new:
        rule.batch, rule.author_id = batch, user.pk if user else None
    BlockRule.objects.bulk_create(file.new, batch_size=500)
    text = _("%(file)s: %(count)d added") % {"file": batch, "count": len(file.new)}
    history.record(user, _("Imported rules"), text)
    return batch


def as_csv(rules: Iterable[BlockRule]) -> str:
    """Rules in a form that `read_rules` reads back."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for rule in rules:
        writer.writerow(_cell(getattr(rule, name)) for name in COLUMNS)
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return cells.escape(str(value or ""))
