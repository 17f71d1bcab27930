"""The parts of `serve` that run on its event loop."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from project.front import bodies, bridge


def on_a_loop(function):
    """On a thread of its own, as a browser test may have left a loop on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, function()).result()


@pytest.mark.parametrize("piece", [b"", b"x"], ids=["stops", "trickles"])
def test_a_late_body_times_out(monkeypatch, piece):
    monkeypatch.setattr(bodies, "PIECE_SECONDS", 0.05)

    async def receive():
        await asyncio.sleep(0.01 if piece else 60)
        return {"body": piece, "more_body": True}

    with pytest.raises(bodies.Refused) as refusal:
        on_a_loop(partial(bodies.read, 900, receive))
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
