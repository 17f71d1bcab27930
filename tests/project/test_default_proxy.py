"""`serve` behind nginx on the same machine, with no setting for that."""

import pytest

from tests.servers import Server, program
from tests.site import Site, log_in, request


class Proxy(Server):
    def __init__(self, site):
        self.program = program("nginx", "/usr/sbin")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        # X-Test-Client stands for the address that a visitor connects from.
        (self.folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid pid; events {{}}
            http {{ {temporary} access_log off; server {{
                listen 127.0.0.1:{self.port};
                set_real_ip_from 127.0.0.1; real_ip_header X-Test-Client;
                location / {{
                    proxy_pass {site.url};
                    proxy_set_header Host $http_host;
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }}
            }} }}""")

    def command(self):
        return [self.program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def answers(self):
        return request("GET", f"{self.url}/health/").ok


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


def test_each_visitor_counts_once_whatever_they_claim(site):
    click = {"id": site.run("Title.objects.create(title='First Light').pk")}
    with Proxy(site) as proxy:
        for client, claimed in [*((n, 0) for n in range(100)), *((0, n) for n in range(10))]:
            headers = {"X-Test-Client": f"192.0.2.{client}"}
            headers["X-Forwarded-For"] = f"198.51.100.{claimed}"
            sent = request("POST", f"{proxy.url}/api/v1/selections/", json=click, headers=headers)
            assert sent.status_code == 204
    assert site.picks() == pytest.approx(100)


def test_a_header_does_not_evade_the_login_lockout(site):
    def attempt(number):
        headers = {"X-Forwarded-For": f"192.0.2.{number}"}
        return log_in(site.url, "owner", "wrong", headers).status_code

    assert [attempt(number) for number in range(6)] == [200] * 4 + [429] * 2


def test_a_site_that_is_not_public_takes_no_keystroke_or_pick_on_the_event_loop():
    with Site(AUTOCOMPLETE_PUBLIC="false") as site:
        title_id = site.run("Title.objects.create(title='First Light').pk")
        assert site.get("/api/v1/suggestions/?q=f").status_code == site.click(title_id) == 403
        assert site.get("/").headers["Location"] == "/admin/login/?next=/"
        assert site.health() in ("ok", "degraded")
