"""The ASGI application that `serve` runs.

Keystrokes are answered on the event loop, and selections that wait there at the same time share
a commit. All else goes to the WSGI application, on threads.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from wsgiref.types import WSGIApplication

from autocomplete_app.api.fastlane import AsgiFastLane
from autocomplete_app.operations import metrics

from ..bulkhead import THREADS
from . import bodies, bridge
from .selections import Selections


class Front(AsgiFastLane):
    def __init__(self, application: WSGIApplication) -> None:
        super().__init__(self._serve_rest)
        self._wsgi, self._threads = application, ThreadPoolExecutor(THREADS, "web")
        self._selections = Selections()

    def __call__(self, scope: Any, receive: Any, send: Any) -> Any:
        if b"content-type" in dict(scope["headers"]):
            return self._serve_rest(scope, receive, send)
        return AsgiFastLane.__call__(self, scope, receive, send)

    async def _serve_rest(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await bodies.read(scope, receive)
        except bodies.Refused as error:
            return await bridge.respond(send, error.response())
        with body:
            began, environ = time.perf_counter(), bridge.environ_of(scope, body)
            is_selection = self.is_public and scope["path"] == self.selections
            if is_selection and (response := await self._selections.answer(environ)):
                await bridge.respond(send, response)
                if self.is_measured:
                    metrics.observe("selections", response.status_code, time.perf_counter() - began)
            else:
                body.seek(0)
                await bridge.serve(self._threads, self._wsgi, environ, send)
