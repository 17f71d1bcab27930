"""Which titles a request may draw on. A private collection answers only to a signed scope."""

import math
import time
from collections.abc import Iterable

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from ..access import is_public
from ..conf import MAX_GROUPS, MAX_SCOPE_LENGTH, MAX_TAG_LENGTH, MAX_TAGS
from ..index.records import Filed, Tags, TitleFilter
from ..models.validators import COLLECTION_NAME, UNSTORABLE, split_aliases
from ..snapshot import Snapshot

_SALT = "autocomplete.scope"


class Forbidden(PermissionDenied):
    """A scope is forged or has expired, or is for another collection."""


class NoSuchCollection(ValueError):
    """It does not exist, or it is private. The two are not told apart."""


def parse_tags(given: str | Iterable[str]) -> Tags:
    """Each string must hold, and `a|b` holds for either tag."""
    choices = map(split_aliases, [given] if isinstance(given, str) else given)
    tags = tuple(sorted({tuple(sorted(set(some))) for some in choices if some}))
    if sum(map(len, tags)) > MAX_TAGS:
        raise ValueError(_("A filter has at most %d tags.") % MAX_TAGS)
    for tag in (tag for some in tags for tag in some):
        if len(tag) > MAX_TAG_LENGTH:
            raise ValueError(_("A tag has at most %d characters.") % MAX_TAG_LENGTH)
        if UNSTORABLE.search(tag):
            raise ValueError(_("Enter UTF-8 text without NUL characters."))
    return tags


def parse_groups(given: str | Iterable[str], category: str = "") -> list[str]:
    """The categories of `books|toys`, or of a list."""
    names = split_aliases(given) if isinstance(given, str) else filter(None, given)
    groups = list(dict.fromkeys(names))
    if not 1 <= len(groups) <= MAX_GROUPS:
        raise ValueError(_("Name 1 to %d categories as groups.") % MAX_GROUPS)
    if category:
        raise ValueError(_("Groups name their categories, so leave out the category."))
    return groups


def issue(collection: str, *, tags: str | Iterable[str] = (), expires_in: float = 3600) -> str:
    """Its holder can read the names in it, but cannot change them."""
    if not COLLECTION_NAME.fullmatch(collection):
        raise ValueError(_("No collection can have this name."))
    given = [tags] if isinstance(tags, str) else list(tags)
    if not all(map(split_aliases, given)):  # Leaving it out would open every title.
        raise ValueError(_("A scope's tag cannot be empty."))
    if not math.isfinite(expires_in):
        raise ValueError(_("A scope must expire."))
    now = time.time()
    claims = [collection, parse_tags(given), math.ceil(now + expires_in), now]
    scope = signing.Signer(salt=_SALT).sign_object(claims, compress=True)
    if len(scope) > MAX_SCOPE_LENGTH:
        raise ValueError(_("A scope has at most %d characters: use fewer tags.") % MAX_SCOPE_LENGTH)
    return scope


def read(snapshot: Snapshot, scope: str) -> TitleFilter:
    try:
        collection, tags, expires_at, *issued = signing.Signer(salt=_SALT).unsign_object(scope)
    except (signing.BadSignature, UnicodeError):
        raise Forbidden(_("This scope is not valid.")) from None
    # It does not open a later collection of its name. One from 0.1.0 does not say its age.
    is_outlived = max(issued, default=0) < snapshot.rules.deleted.get(collection, 0)
    if is_outlived or time.time() >= expires_at:
        raise Forbidden(_("This scope has expired."))
    return TitleFilter(collection, tags=tuple(map(tuple, tags)))


def admit(snapshot: Snapshot, asked: TitleFilter, scope: str = "") -> TitleFilter:
    """What was asked for, narrowed by the scope."""
    if not scope:
        if asked.collection not in snapshot.rules.public:
            raise NoSuchCollection(_("No public collection has this name."))
        return asked
    opened = read(snapshot, scope)
    if asked.collection not in ("", opened.collection):
        raise Forbidden(_("This scope is for another collection."))
    return TitleFilter(opened.collection, asked.category, (*opened.tags, *asked.tags))


def may_see(snapshot: Snapshot, title: Filed, scope: str = "") -> bool:
    """For a title that is asked for by its id."""
    if scope and read(snapshot, scope).holds(title):
        return True
    # Behind a login, the holder of a scope may not have signed in.
    return title.collection in snapshot.rules.public and (not scope or is_public())
