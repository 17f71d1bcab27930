"""Who is asking, as a keyed hash, and whether they may count."""

import hmac
import logging
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from ipaddress import ip_address
from itertools import compress
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.http import HttpRequest
from django.utils.encoding import force_bytes

from ..conf import conf
from ..index.redis import limiter
from .addresses import Address, client_of

logger = logging.getLogger(__name__)

# The last is a Unix socket's.
_THIS_MACHINE = (ip_address("127.0.0.1"), ip_address("::1"), None)
_RATE = re.compile(r"([1-9][0-9]*)/(s|sec|second|m|min|minute|h|hour|d|day)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


@lru_cache(1)
def _keyed(secret: str | bytes) -> hmac.HMAC:
    return hmac.new(force_bytes(secret), digestmod="sha256")


def keyed_hash(*parts: object) -> bytes:
    message = "\0".join(map(str, ("autocomplete.visitor", *parts)))
    # `hmac.digest` would let other threads run, while the caller may hold the database's lock.
    keyed = _keyed(settings.SECRET_KEY).copy()
    keyed.update(message.encode(errors="surrogatepass"))
    return keyed.digest()


def hash_of(address: Address | None) -> str:
    """A keyed hash of an IPv4 address, or of an IPv6 address's /64."""
    return keyed_hash(address.packed[:8].hex() if address else "")[:16].hex()


def visitor_of(request: HttpRequest) -> str:
    return hash_of(client_of(request, conf.TRUSTED_PROXIES))


def parse_rate(rate: str) -> tuple[int, int]:
    """`60/min` as 60 requests and 60 seconds."""
    if not (match := _RATE.fullmatch(rate)):
        raise ImproperlyConfigured(f"{rate!r} is not a rate such as 60/min, 5/s or 10/hour.")
    return int(match[1]), _SECONDS[match[2][0]]


def throttle(request: HttpRequest, scope: str, rate: str) -> int:
    """Count one request. 0 if it is within the rate, or the rate is empty; else seconds to wait."""
    return _hit([visitor_of(request)], scope, rate)[0]


def throttle_writes(visitors: Sequence[str]) -> list[int]:
    """`throttle` for a selection or a search of each."""
    return _hit(visitors, "write", conf.WRITE_RATE)


def _hit(visitors: Sequence[str], scope: str, rate: str) -> list[int]:
    if not rate:
        return [0] * len(visitors)
    waits = limiter.hit([f"{scope}:{visitor}" for visitor in visitors], *parse_rate(rate))
    if any(waits) and not {*compress(visitors, waits)}.isdisjoint(map(hash_of, _THIS_MACHINE)):
        _warn_of_silent_proxy()
    return waits


@cache
def _warn_of_silent_proxy() -> None:
    logger.warning(
        "This machine's own address has reached a rate limit. If that is a proxy, all its visitors"
        " count as one: it must send X-Forwarded-For, and AUTOCOMPLETE_TRUSTED_PROXIES trust it."
    )


def is_cross_site(request: HttpRequest) -> bool:
    """Whether a page that is neither ours nor an allowed origin's may have sent this request."""
    fetched_from = request.META.get("HTTP_SEC_FETCH_SITE")
    if fetched_from in ("same-origin", "none"):
        return False
    sender = request.META.get("HTTP_ORIGIN") or request.META.get("HTTP_REFERER")
    if not sender:
        # Over plain HTTP, browsers send no Sec-Fetch-Site and a page can withhold its Referer.
        # Only a POST always carries an Origin.
        browser = request.META.get("HTTP_USER_AGENT", "").startswith("Mozilla/")
        return bool(fetched_from) or (browser and request.method != "POST")
    try:
        page = urlsplit(sender)
        if f"{page.scheme}://{page.netloc}" in conf.ALLOWED_ORIGINS:
            return False
        return bool(fetched_from) or page.netloc != request.get_host()
    except (ValueError, DisallowedHost):
        return True


def counted_visitor(request: HttpRequest) -> str | None:
    """The visitor of a page that counts a search or a selection, or None if this visit may not."""
    purpose = request.headers.get("Sec-Purpose", request.headers.get("Purpose", ""))
    if "prefetch" in purpose or request.method == "HEAD" or is_cross_site(request):
        return None
    visitor = visitor_of(request)
    return None if any(throttle_writes([visitor])) else visitor
