"""Plain log lines that hold nothing that a visitor sent."""

import logging
import traceback

from django.conf import settings


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record) if settings.DEBUG else _message(record) + _trace(record)
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {text}"


def _message(record: logging.LogRecord) -> str:
    """Django and django-axes quote paths, headers and login names: say only what happened."""
    if record.name.startswith("axes"):
        return "Locked out a client." if "Locking out" in str(record.msg) else "A login failed."
    if record.name == "django.security.DisallowedHost":
        return "Refused a request for a host that is not in ALLOWED_HOSTS."
    if record.name.startswith(("django.request", "django.security")):
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        route = f"/{match.route}" if match else "no route"
        return f"Answered {getattr(record, 'status_code', 'an error')} for {route}"
    return record.getMessage()


def _trace(record: logging.LogRecord) -> str:
    """The stack and the exception's type. Its message may quote a query, so that is left out."""
    error = record.exc_info[1] if record.exc_info else None
    if error is None or record.name.startswith("django.security"):
        return ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"\n{frames}{type(error).__module__}.{type(error).__qualname__}"
