"""Selections that wait for their commit on the event loop, and so hold no thread."""

import asyncio
import time
from collections.abc import Sequence
from concurrent import futures
from contextlib import suppress
from wsgiref.types import WSGIEnvironment

from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpResponse

from autocomplete_app.api import learning
from autocomplete_app.api.base import OUTAGES, ServiceUnavailable
from autocomplete_app.learning import inbox
from autocomplete_app.learning.picks import Selection

from ..environment import LOCK_WAIT_SECONDS

# Until it is this large, a group gathers for so many times as long as the last one took, and at
# most so long. So commits take a small share of the time, however many selections come.
LARGE_GROUP, GATHER_FACTOR, GATHER_SECONDS = 28, 5, 0.012
MAX_GROUP = 500

_PLAIN_TYPES = frozenset(["application/json", "text/plain", "text/plain;charset=utf-8"])
# It gives the refusal, or None.
_Future = asyncio.Future[Exception | None]


class Selections:
    def __init__(self) -> None:
        self._thread = futures.ThreadPoolExecutor(1, "selections")
        self._waiting: list[tuple[Selection, _Future]] = []
        self._has_filled = asyncio.Event()
        self._writer: asyncio.Task[None] | None = None

    async def answer(self, environ: WSGIEnvironment) -> HttpResponse | None:
        """None for a request that is left to the view."""
        if environ.get("CONTENT_TYPE", "").lower() not in _PLAIN_TYPES:
            return None
        request = WSGIRequest(environ)
        if not (selection := learning.plain_selection(request)):
            return None
        return learning.answer_selection(request, await self._commit(selection))

    def _commit(self, selection: Selection) -> _Future:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((selection, future))
        if len(self._waiting) >= LARGE_GROUP:
            self._has_filled.set()
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_groups())
        return future

    async def _write_groups(self) -> None:
        while group := self._waiting[:MAX_GROUP]:
            del self._waiting[:MAX_GROUP]
            began = time.monotonic()
            selections = [selection for selection, _ in group]
            writing = asyncio.wrap_future(self._thread.submit(_write, selections))
            while not (await asyncio.wait([writing], timeout=LOCK_WAIT_SECONDS))[0]:
                _settle(self._waiting, [ServiceUnavailable() for _ in self._waiting])
                self._waiting.clear()
            _settle(group, writing.result())
            await self._gather(min(GATHER_FACTOR * (time.monotonic() - began), GATHER_SECONDS))

    async def _gather(self, seconds: float) -> None:
        await asyncio.sleep(0)  # The last group's answers go out first.
        if len(self._waiting) < LARGE_GROUP:
            self._has_filled.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_filled.wait(), seconds)


def _write(selections: Sequence[Selection]) -> Sequence[Exception | None]:
    try:
        throttled = learning.over_the_rate([one.visitor or "" for one in selections])
        close_old_connections()
        within = [one for one, refusal in zip(selections, throttled, strict=True) if not refusal]
        refusals = iter(inbox.accept(within))
        return [refusal or next(refusals) for refusal in throttled]
    except OUTAGES:  # The view would close the connection, which the loop must not.
        return [ServiceUnavailable() for _ in selections]
    except Exception as error:
        return [error for _ in selections]


def _settle(group: list[tuple[Selection, _Future]], outcomes: Sequence[Exception | None]) -> None:
    for (_, future), outcome in zip(group, outcomes, strict=True):
        if not future.cancelled():
            future.set_result(outcome)
