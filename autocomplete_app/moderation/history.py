"""Who changed what, and when."""

from collections.abc import Iterable
from itertools import islice

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.utils.translation import gettext as _

from ..models import HistoryEntry

User = AbstractBaseUser | AnonymousUser | None
_LISTED = 50


def record(user: User, action: str, text: str) -> None:
    """Add an entry. `user` is None for a command or the worker."""
    HistoryEntry.objects.create(
        user=user.get_username()[:255] if user else "",
        action=str(action)[:100],
        # A file's name can hold what no database stores.
        text=str(text).replace("\0", "").encode(errors="replace").decode(),
    )


def listing(things: Iterable[object], count: int) -> str:
    """The first of `count` things by name, for an entry about a bulk action."""
    names = "; ".join(map(str, islice(things, _LISTED)))
    if count <= _LISTED:
        return names
    return _("%(names)s; and %(count)d more") % {"names": names, "count": count - _LISTED}
