"""The address of the client behind any proxies."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.http import HttpRequest

from ..conf import AUTO

Address = IPv4Address | IPv6Address

# Some proxies append the client's port, which changes with every connection.
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")
# Python's `is_private` takes in more, such as 6to4 and Teredo, which visitors can come from.
_INTERNAL = [
    ip_network(network)
    for network in (
        *("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
        *("::1/128", "fc00::/7", "fe80::/10"),
    )
]


def _parse(text: str) -> Address | None:
    text = text.strip()
    if match := _WITH_PORT.fullmatch(text):
        text = match[1] or match[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def client_of(request: HttpRequest, proxies: int | str) -> Address | None:
    """`proxies` is how many are in front, or `AUTO` for all that have internal addresses."""
    client = _parse(request.META.get("REMOTE_ADDR") or "")
    # Each proxy appends its client. Whatever stands further left, the client wrote.
    hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    if proxies != AUTO:
        return (0 < int(proxies) <= len(hops) and _parse(hops[-int(proxies)])) or client
    for hop in reversed(hops):
        # A proxy on a Unix socket has no address.
        is_proxy = client is None or any(client in network for network in _INTERNAL)
        if not (is_proxy and (forwarded := _parse(hop))):
            break
        client = forwarded
    return client
