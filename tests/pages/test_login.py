"""A site behind a login shows a signed-out visitor only what a scope names."""

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.wsgi import get_wsgi_application

from autocomplete_app import public
from autocomplete_app.api.fastlane import asgi_fast_lane, fast_lane
from autocomplete_app.models import Collection, Report, Search, Title
from tests.api.test_suggestions import PATH, caller, titles
from tests.pages.test_private import OURS, SECRET, SHOWS_TO_A_SCOPE, ask, shows

DJANGOS = "django.contrib.auth.middleware.LoginRequiredMiddleware"


class OwnLogin(LoginRequiredMiddleware):
    def get_login_url(self, view_func):
        return "/own-login/"


@pytest.fixture(params=[DJANGOS, f"{__name__}.OwnLogin", "the setting"])
def title(request, app, settings):
    """A title in the default collection of a site behind a login."""
    settings.AUTOCOMPLETE_WRITE_RATE = settings.AUTOCOMPLETE_REPORT_RATE = ""
    if request.param == "the setting":
        settings.AUTOCOMPLETE_PUBLIC = False
    else:
        settings.MIDDLEWARE = [*settings.MIDDLEWARE, request.param]
    Collection.objects.create(name="guests", private=True)
    Title.objects.create(title="Salon Guide", collection="guests")
    return Title.objects.create(title=f"Salary {SECRET}", url=f"/{SECRET}")


def test_no_route_serves_or_counts_a_signed_out_visitor(client, admin_client, title):
    for name, arguments in OURS:
        assert any(map(shows, ask(admin_client, name, arguments, title))) == (
            name in SHOWS_TO_A_SCOPE
        ), name
    Report.objects.all().delete(), Search.objects.all().delete()
    picks = Title.objects.get(pk=title.pk).picks
    for scope in ("", " ", "forged", public.scope("guests")):
        for name, arguments in OURS:
            answers = list(ask(client, name, arguments, title, scope=scope))
            assert not any(map(shows, answers)), (name, scope)
            if not scope and name not in ("health", "docs-asset"):
                assert min(answer.status_code for answer in answers) >= 302, name
    assert not Report.objects.exists() and not Search.objects.filter(collection="").exists()
    assert Title.objects.get(pk=title.pk).picks == picks


def test_a_scope_opens_what_it_names_without_a_login(client, title):
    asked = {"q": "sal", "scope": public.scope("guests")}
    [row] = client.get(PATH, asked).json()["suggestions"]
    assert row["title"] == "Salon Guide" and "Guide" in client.get("/search/", asked).text
    body = {"id": row["id"], "scope": asked["scope"]}
    assert client.post("/api/v1/selections/", body, "application/json").status_code == 204
    assert shows(client.get(PATH, {"q": "sal", "scope": public.scope("")}))


def test_a_page_leads_to_the_sites_login(client, title, settings):
    login = "/own-login/" if "Own" in settings.MIDDLEWARE[-1] else "/admin/login/"
    assert client.get("/search/?q=a").url == f"{login}?next=/search/%3Fq%3Da"
    assert client.get(PATH).json() == {"detail": "Sign in, or send a scope."}


def test_no_reply_outlasts_the_login_and_no_scope_opens_the_reference(client, admin_client, title):
    for path in (PATH, "/", "/search/"):
        assert admin_client.get(path, {"q": "sal"})["Cache-Control"] == "private, no-store"
    for path in ("/api/v1/docs/", "/api/v1/schema/"):
        assert client.get(path, {"scope": "junk"}).status_code == 302


def test_the_fast_lanes_leave_the_login_to_the_site(title, admin_client):
    get = caller(fast_lane(get_wsgi_application()))
    cookie = f"sessionid={admin_client.cookies['sessionid'].value}"
    for _cached in range(2):
        assert titles(get("q=sal", HTTP_COOKIE=cookie)) == [title.title]
        assert get("q=sal")["status"] == 403
    passed_on = []

    async def site(scope, receive, send):
        passed_on.append(scope["path"])

    asked = {"type": "http", "method": "GET", "path": PATH, "query_string": b"q=sal"}
    async_to_sync(asgi_fast_lane(site))(asked, None, None)
    assert passed_on == [PATH]


def test_the_setting_opens_a_site_that_has_the_middleware(client, title, settings):
    settings.AUTOCOMPLETE_PUBLIC = True
    assert shows(client.get(PATH, {"q": "sal"})) and shows(client.get("/search/?q=sal"))
    assert client.get(PATH, {"collection": "guests"}).status_code == 404
