"""Carry changes to Redis and to this process's rules, once they are committed."""

from contextlib import suppress
from functools import partial
from typing import Any

from django.core.signals import setting_changed
from django.db import Error, transaction
from django.dispatch import receiver

from . import mirror, moderation, sync  # noqa: F401  (moderation connects receivers of its own)
from .blocking import watch
from .index import connection
from .models import rules_changed, titles_changed


@receiver(titles_changed)
def _drain_outbox(count: int, picked: bool, **kwargs: Any) -> None:
    transaction.on_commit(sync.rush.after_pick if picked else partial(sync.after_commit, count))


@receiver(rules_changed)
def _reload_rules(**kwargs: Any) -> None:
    transaction.on_commit(_share_rules)


def _share_rules() -> None:
    with suppress(Error):
        watch.share()


@receiver(setting_changed)
def _reconnect(setting: str, **kwargs: Any) -> None:
    if setting in ("CACHES", "SECRET_KEY", "AUTOCOMPLETE_CACHE_ALIAS", "AUTOCOMPLETE_NAMESPACE"):
        connection.reset()
        watch.watcher.reset()


mirror.connect()
