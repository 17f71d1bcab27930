"""Synonyms in and out of files, in Solr's format: `grey, gray` or `telly => television`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ..db import atomic
from ..models import State, Synonym
from ..models.synonyms import ARROW, MAX_SYNONYMS, NO_EFFECT, finds_too_many, too_many_synonyms
from ..moderation import history
from .errors import BadFile, check_collection

MAX_ERRORS = 20
# JSON, XML and WordNet's Prolog: the other forms that search engines keep synonyms in.
_OTHER_FORMAT = re.compile(r"[\[{<]|s\(\d")
_ESCAPED = re.compile(r"\\(=>|.)")
# Solr's weight of a word, as in `tiger|0.9`, which has no counterpart here.
_BOOST = re.compile(r"(?<!\\)\|[\d.]+(?= *(?:,|=>|$))")


@dataclass
class Outcome:
    added: list[Synonym] = field(default_factory=list)
    removed: list[Synonym] = field(default_factory=list)
    known: int = 0
    # Each names a line that would change no search.
    skipped: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "added": len(self.added),
            "removed": len(self.removed),
            "known": self.known,
            "skipped": len(self.skipped),
        }
        text = _("%(added)d added, %(removed)d removed, %(known)d known, %(skipped)d skipped.")
        return text % counts


def import_synonyms(
    lines: Iterable[str],
    name: str,
    *,
    user: history.User = None,
    collection: str = "",
    replace: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Add the synonyms that are new: all of them or, raising `BadFile`, none.

    `replace` also removes those of the collection that the lines lack.
    """
    check_collection(collection)
    outcome = Outcome()
    listed = _read(lines, collection, outcome.skipped)
    with atomic():
        State.lock()  # So that one file, sent twice at once, is added once.
        stored = [(synonym.meaning(), synonym) for synonym in synonyms_of(collection)]
        new = {synonym.meaning(): synonym for synonym in listed}
        if replace:
            outcome.removed = [synonym for meaning, synonym in stored if meaning not in new]
        for meaning, _synonym in stored:
            new.pop(meaning, None)
        outcome.added, outcome.known = list(new.values()), len(listed) - len(new)
        if len(stored) + len(new) - len(outcome.removed) > MAX_SYNONYMS:
            raise BadFile(too_many_synonyms())
        kept = [] if replace else [synonym for _meaning, synonym in stored]
        if cause := finds_too_many([*listed, *kept]):
            raise BadFile(cause)
        if not dry_run and (outcome.added or outcome.removed):
            _store(outcome, name, user)
    return outcome


def synonyms_of(collection: str) -> list[Synonym]:
    return list(Synonym.objects.filter(collection=collection).order_by("pk"))


def _store(outcome: Outcome, name: str, user: history.User) -> None:
    Synonym.objects.filter(pk__in=[synonym.pk for synonym in outcome.removed]).delete()
    Synonym.objects.bulk_create(outcome.added, batch_size=400)
    for action, synonyms in (
        (gettext_lazy("Imported synonyms"), outcome.added),
        (gettext_lazy("Removed synonyms by import"), outcome.removed),
    ):
        if synonyms:
            history.record(user, action, f"{name}: {history.listing(synonyms, len(synonyms))}")


def _read(lines: Iterable[str], collection: str, skipped: list[str]) -> list[Synonym]:
    synonyms: list[Synonym] = []
    errors: list[str] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line.strip(", ") or line.lstrip('"').startswith("#"):
            continue
        if not synonyms and _OTHER_FORMAT.match(line):
            raise BadFile(_("This is not Solr's format, which has lines like: grey, gray"), number)
        if len(synonyms) + len(skipped) >= MAX_SYNONYMS:
            raise BadFile(too_many_synonyms(), number)
        try:
            synonyms.append(_parse(line, collection))
        except ValidationError as error:
            problem = next(iter(error.error_dict.values()))[0]
            notices = skipped if problem.code == NO_EFFECT else errors
            notices.append(str(BadFile(problem.messages[0], number)))
            if len(errors) == MAX_ERRORS:
                break
    if errors or not synonyms:
        raise BadFile("\n".join(errors or [_("There is no synonym here."), *skipped[:MAX_ERRORS]]))
    return synonyms


def _parse(line: str, collection: str) -> Synonym:
    line = _BOOST.sub("", line)
    # In matching, an escaped comma or arrow would only part two words, as a space does.
    line = _ESCAPED.sub(lambda found: " " if found[1] in (",", ARROW) else found[1], line)
    synonym = Synonym(words=line, collection=collection)
    synonym.clean()
    return synonym


def as_text(synonyms: Iterable[Synonym]) -> str:
    """Lines that `import_synonyms` and Solr read."""
    return "".join(re.sub(r"^#|[\\|]", r"\\\g<0>", str(synonym)) + "\n" for synonym in synonyms)
