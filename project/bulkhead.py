"""Keeps one thread of each web process free for suggestions while the others wait for SQL."""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from .environment import read

THREADS = max(2, read("WEB_THREADS", int, 4))
NEVER_WAIT_FOR_SQL = ("/api/v1/suggestions/", "/static/", "/health/")
PATIENCE_SECONDS = 1
STALL_SECONDS = 3


class Bulkhead:
    def __init__(self, application: WSGIApplication, threads: int = THREADS) -> None:
        self.application = application
        self.slots = threading.Semaphore(threads - 1)
        self.stalled_until = 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith(NEVER_WAIT_FOR_SQL):
            return self.application(environ, start_response)
        # In a burst a slot comes free at once. After one wait in vain, the rest do not wait.
        stalled = time.monotonic() < self.stalled_until
        if not self.slots.acquire(timeout=0 if stalled else PATIENCE_SECONDS):
            self.stalled_until = time.monotonic() + STALL_SECONDS
            headers = [("Content-Type", "application/json"), ("Retry-After", str(STALL_SECONDS))]
            start_response("503 Service Unavailable", headers)
            return [b'{"detail":"The server is busy. Try again shortly."}']
        began = time.monotonic()
        try:
            return self.application(environ, start_response)
        finally:
            if environ["REQUEST_METHOD"] == "POST" and time.monotonic() - began < PATIENCE_SECONDS:
                self.stalled_until = 0
            self.slots.release()
