"""`serve` with no proxy in front, and clients that stall or send odd headers."""

import select
import socket
from contextlib import ExitStack

import pytest

from tests.site import COUNT_ALL, Site, log_in, request

CSRF = "a" * 32


@pytest.fixture(scope="module")
def site():
    with Site("serve", "--workers", "1", **COUNT_ALL) as site:
        site.title = site.run("Title.objects.create(title='First Light').pk")
        site.await_health()
        yield site


def begin(site, path, content_type, body, length):
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=20)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {content_type}\r\n"
        f"Cookie: csrftoken={CSRF}\r\nContent-Length: {length}\r\n\r\n"
    )
    connection.sendall((head + body).encode())
    return connection


def test_half_sent_bodies_hold_no_thread_that_others_need(site):
    kinds = [
        ("/api/v1/selections/", "application/json", '{"id"'),
        ("/api/v1/searches/", "text/plain", ""),
        ("/admin/login/", "application/x-www-form-urlencoded", "username=a"),
        ("/admin/login/", "multipart/form-data; boundary=b", "--b\r\n"),
    ]
    with ExitStack() as stack:
        stalled = [stack.enter_context(begin(site, *kind, 900)) for kind in kinds * 5]
        assert site.get("/").status_code == 200
        assert site.click(site.title) == 204
        assert site.suggest("fir") == ["First Light"]
        stalled[0].sendall(f": {site.title}}}".encode().ljust(900 - len('{"id"')))
        assert stalled[0].recv(12) == b"HTTP/1.1 204"
    assert site.get("/").status_code == 200
    assert "Traceback" not in site.log


def test_a_body_that_is_cut_short_is_not_acted_on(site):
    picks, body = site.picks(), f'{{"id": {site.title}}}'
    with begin(site, "/api/v1/selections/", "application/json", body, 900) as connection:
        assert site.suggest("fir")
        connection.shutdown(socket.SHUT_WR)
        assert b" 204 " not in connection.makefile("rb").read()
    assert site.click(site.title) == 204
    assert site.picks() == pytest.approx(picks + 1)


def test_a_body_past_the_servers_limit_is_refused_unread(site):
    with begin(site, "/admin/login/", "text/plain", "", 10**9) as connection:
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413") and b"at most 100 MB" in answer


def test_large_bodies_need_a_login_and_others_share_a_limit(site):
    with begin(site, "/admin/login/", "text/plain", "", 100 * 1024**2) as connection:
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413") and b"Sign in" in answer
    with ExitStack() as stack:
        held = [
            stack.enter_context(begin(site, "/admin/login/", "text/plain", "", 3 * 1024**2))
            for _ in range(34)
        ]
        [refused] = select.select(held, [], [], 8)[0]
        assert refused.recv(12) == b"HTTP/1.1 503"
        assert site.click(site.title) == 204
    site.run("User.objects.create_superuser('owner', password='a long password')")
    cookies = log_in(site.url, "owner", "a long password").cookies
    sent = request("POST", f"{site.url}/admin/", data=b"x" * 4 * 1024**2, cookies=cookies)
    assert sent.status_code == 403  # Django has it, and misses the CSRF token.


def test_raw_bytes_in_a_query_or_a_cookie_reach_django(site):
    head = "GET /admin/login/?next=/東京 HTTP/1.0\r\nHost: 127.0.0.1\r\n"
    head += f"Cookie: other=é; csrftoken={CSRF}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as connection:
        connection.sendall(head.encode())
        page = connection.makefile("rb").read().decode()
    assert 'value="/東京"' in page and f"csrftoken={CSRF}" in page


def test_selections_that_wait_for_sql_hold_no_thread_and_all_count(site):
    picks, body = site.picks(), f'{{"id": {site.title}}}'
    for sql in ("BEGIN", "UPDATE autocomplete_app_title SET popularity = 0"):
        site.run(f"second.cursor().execute({sql!r})")
    with ExitStack() as stack:
        path, kind = "/api/v1/selections/", "text/plain;charset=UTF-8"
        waiting = [stack.enter_context(begin(site, path, kind, body, len(body))) for _ in range(30)]
        try:
            assert site.suggest("first l") == ["First Light"]
            assert not select.select(waiting, [], [], 0)[0]
        finally:
            site.run("second.cursor().execute('ROLLBACK')")
        assert {connection.recv(12) for connection in waiting} == {b"HTTP/1.1 204"}
    assert site.picks() == pytest.approx(picks + 30)


@pytest.mark.parametrize(
    "parameter",
    [
        "a*=bogus''%41",
        "a*=idna''%ff",
        "charset*=utf-8''a%00",
        "charset=rot13",
        "charset=zlib",
        "charset=undefined",
        "charset=unicode_escape",
        "a=b;" * 1000,
    ],
    ids=lambda parameter: parameter[:25],
)
def test_an_odd_content_type_is_a_400_on_every_route(site, parameter):
    paths = ["/api/v1/selections/", "/api/v1/suggestions/", "/search/", "/admin/login/", "/health/"]
    headers = {"Content-Type": f"application/json; {parameter}"}
    for path in paths:
        for method in ("GET", "POST"):
            answer = request(method, f"{site.url}{path}?q=a", headers=headers, data="{}")
            assert answer.status_code == 400 and "Content-Type" in answer.json()["detail"]
    assert "Traceback" not in site.log


def test_a_form_in_another_charset_is_a_400(site):
    kind = "application/x-www-form-urlencoded; charset=latin-1"
    with begin(site, "/admin/login/", kind, "a=b", 3) as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


@pytest.mark.parametrize("charset", ["UTF-8", '"utf-8"', "latin-1", "utf-16", "unheard-of"])
def test_a_body_is_still_read_in_its_charset(site, charset):
    body = f'{{"id": {site.title}}}'.encode("utf-16" if charset == "utf-16" else "ascii")
    headers = {"Content-Type": f"application/json; charset={charset}"}
    answer = request("POST", f"{site.url}/api/v1/selections/", headers=headers, data=body)
    assert answer.status_code == 204
