"""The Content-Security-Policy, and who counts as one client for the login lockout."""

from collections.abc import Callable
from ipaddress import IPv6Address

from django.http import HttpRequest, HttpResponseBase

from autocomplete_app.conf import AUTO, conf
from autocomplete_app.learning.addresses import client_of
from autocomplete_app.learning.visitors import hash_of

Handler = Callable[[HttpRequest], HttpResponseBase]

# Only titles' images may come from elsewhere.
POLICY = (
    "default-src 'self'; img-src 'self' data: http: https:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def client_address(request: HttpRequest) -> str:
    """The client's keyed hash, in the shape of the address that django-axes wants to store.

    Under `auto`, anyone on the local network can name their address, so no header is believed.
    """
    proxies = 0 if conf.TRUSTED_PROXIES == AUTO else conf.TRUSTED_PROXIES
    return str(IPv6Address(int(hash_of(client_of(request, proxies)), 16)))
