"""Lookups that take turns on the event loop, and send their commands to Redis together.

A trip to Redis costs a process more than the rest of a lookup. So each lookup runs in a greenlet,
which is set aside at its command. One trip is under way at a time, and the next takes the commands
that have gathered meanwhile. Trips that follow each other keep their connection.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import Context
from itertools import islice
from typing import Any, NamedTuple

from greenlet import getcurrent, greenlet

from autocomplete_app.index import connection
from autocomplete_app.index.trip import Line

# Redis may run the commands of all these before its first reply, which must beat the timeout.
MAX_LOOKUPS = 16
MAX_IDLE = 64


class _Waiting(NamedTuple):
    lookup: greenlet
    client: Any
    commands: Sequence[Any]


class Turns:
    def __init__(self) -> None:
        # Starting a greenlet costs as much as a cached answer, so they are used again.
        self._idle: list[greenlet] = []
        self._waiting: list[_Waiting] = []
        # Whether a trip is under way, or about to begin.
        self._is_busy = False
        self._context = Context()
        # While trips follow each other: their connection, and its socket, which the loop watches.
        self._line: tuple[Line, int] | None = None

    def run(self, job: Callable[[], Any]) -> "asyncio.Future[Any]":
        """A job that needs SQL raises Django's `SynchronousOnlyOperation`."""
        future = asyncio.get_running_loop().create_future()
        (self._idle.pop() if self._idle else greenlet(self._work)).switch(job, future)
        return future

    def _work(self, job: Callable[[], Any], future: "asyncio.Future[Any]") -> None:
        connection.detour.set(self._wait_for)
        while True:
            try:
                settle, outcome = future.set_result, job()
            except Exception as error:
                settle, outcome = future.set_exception, error
            if not future.cancelled():
                settle(outcome)
            if len(self._idle) >= MAX_IDLE:
                return
            self._idle.append(getcurrent())
            job, future = _back_to_loop()

    def _wait_for(self, client: Any, commands: Sequence[Any]) -> Any:
        self._waiting.append(_Waiting(getcurrent(), client, commands))
        if not self._is_busy:
            self._is_busy = True
            # The loop cannot enter this greenlet's context while the greenlet is in it.
            asyncio.get_running_loop().call_soon(self._send, context=self._context)
        return _back_to_loop()

    def _send(self) -> None:
        some, self._waiting = self._waiting[:MAX_LOOKUPS], self._waiting[MAX_LOOKUPS:]
        self._is_busy = bool(some)
        if not some:
            return self._hang_up()
        loop = asyncio.get_running_loop()
        try:
            line, socket = self._line_of(some[-1].client)
            line.send([command for one in some for command in one.commands])
        except Exception as error:
            return self._fail(some, error)

        def receive(is_overdue: bool) -> None:
            timer.cancel()
            try:
                replies = iter(line.replies(is_overdue=is_overdue))
            except Exception as error:
                return self._fail(some, error)
            self._send()  # Redis works on the next ones meanwhile.
            for one in some:
                one.lookup.switch([*islice(replies, len(one.commands))])

        timer = loop.call_later(connection.QUICK, receive, True)
        loop.add_reader(socket, receive, False)

    def _line_of(self, client: Any) -> tuple[Line, int]:
        if not (self._line and self._line[0].client is client):
            self._hang_up()
            line = Line(client)
            self._line = line, line.fileno()
        return self._line

    def _hang_up(self) -> None:
        if self._line:
            (line, socket), self._line = self._line, None
            asyncio.get_running_loop().remove_reader(socket)
            line.close()

    def _fail(self, some: list[_Waiting], error: Exception) -> None:
        """Those that still wait fail too, as they would only wait as long again."""
        self._hang_up()
        failed, self._waiting, self._is_busy = some + self._waiting, [], False
        for one in failed:
            one.lookup.throw(error)


def _back_to_loop() -> Any:
    loop = getcurrent().parent
    assert loop is not None
    return loop.switch()
