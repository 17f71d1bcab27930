"""The parts of `serve` that run on its event loop."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from autocomplete_app.index.trip import Line
from django.core.exceptions import SynchronousOnlyOperation
from project.front.turns import Turns

from autocomplete_app.engine import engine
from autocomplete_app.index import IndexRefused, IndexUnavailable
from autocomplete_app.index.redis import connection
from autocomplete_app.models import Title
from project.front import bodies, bridge


def on_a_loop(function):
    """On a thread of its own, as a browser test may have left a loop on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, function()).result()


def together(jobs):
    async def run():
        turns = Turns()
        return await asyncio.gather(*map(turns.run, jobs), return_exceptions=True)

    return on_a_loop(run)


def test_lookups_share_their_trips_to_redis_and_get_their_own_answers(app, monkeypatch):
    Title.objects.bulk_create(Title(title=f"{name} Tea") for name in ("Black", "Green", "White"))
    texts = ["bl", "tea gr", "whiet", "tea"]
    alone = [engine.suggest(text) for text in texts]
    trips, send = [], Line.send
    monkeypatch.setattr(Line, "send", lambda *given: trips.append(given) or send(*given))
    monkeypatch.setattr("autocomplete_app.engine.MAX_AGE_SECONDS", 600)
    assert together([partial(engine.suggest, text) for text in texts]) == alone
    assert len(trips[0][1]) == len(texts)


def test_trips_that_follow_each_other_share_a_connection_and_give_it_back(app, monkeypatch):
    monkeypatch.setattr("project.front.turns.MAX_LOOKUPS", 2)
    closed, close = [], Line.close
    monkeypatch.setattr(Line, "close", lambda line: closed.append(line) or close(line))

    def echo(text):
        return connection.run("", lambda client: connection.execute(client, ("ECHO", text))[0])

    texts = [b"%d" % number for number in range(7)]
    assert together([partial(echo, text) for text in texts]) == texts
    assert len(closed) == 1


def test_a_refused_command_and_a_need_for_sql_fail_only_their_own_lookups(app, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE", raising=False)

    def send(*command):
        return partial(connection.run, "", lambda client: connection.execute(client, command)[0])

    answers = together([send("ECHO", "a"), send("ECHO"), Title.objects.count, send("ECHO", "b")])
    assert answers[::3] == [b"a", b"b"]
    assert list(map(type, answers[1:3])) == [IndexRefused, SynchronousOnlyOperation]


def test_while_redis_is_silent_the_loop_goes_on_and_all_lookups_time_out(app, monkeypatch):
    monkeypatch.setattr(connection, "QUICK", 0.2)

    def ask(*command):
        return partial(connection.run, "", lambda client: connection.execute(client, command))

    async def run():
        turns = Turns()
        stuck = turns.run(ask("BLPOP", "nothing", 5))
        await asyncio.sleep(0)
        later = turns.run(ask("ECHO", "a"))
        assert not stuck.done()
        return await asyncio.gather(stuck, later, return_exceptions=True)

    assert list(map(type, on_a_loop(run))) == [IndexUnavailable] * 2


@pytest.mark.parametrize("piece", [b"", b"x"], ids=["stops", "trickles"])
def test_a_late_body_times_out(monkeypatch, piece):
    monkeypatch.setattr(bodies, "PIECE_SECONDS", 0.05)

    async def receive():
        await asyncio.sleep(0.01 if piece else 60)
        return {"body": piece, "more_body": True}

    with pytest.raises(bodies.Refused) as refusal:
        on_a_loop(partial(bodies.read, {"headers": [(b"content-length", b"900")]}, receive))
    response = refusal.value.response()
    assert (response.status_code, response["Connection"]) == (408, "close")


def test_a_long_answer_goes_out_in_pieces_and_is_closed():
    content, sent = io.BytesIO(b"line\n" * 200_000), []

    def application(environ, start_response):
        start_response("200 OK", [("Set-Cookie", " a=b")])
        return content

    async def send(message):
        sent.append(message)

    with ThreadPoolExecutor(1) as threads:
        on_a_loop(partial(bridge.serve, threads, application, {}, send))
    start, *pieces = sent
    assert (start["status"], start["headers"]) == (200, [(b"Set-Cookie", b"a=b")])
    assert b"".join(piece["body"] for piece in pieces) == b"line\n" * 200_000
    assert [piece["more_body"] for piece in pieces] == [True, True, True, False]
    assert content.closed
