"""Django's per-site cache keeps none of our replies. `make test-floors` runs this on 5.2.0."""

import time

import pytest
from django.core.cache import cache

from autocomplete_app import public
from autocomplete_app.models import Title
from tests.pages.test_private import OURS, SHOWS_TO_A_SCOPE, ask, secret, shows  # noqa: F401


@pytest.fixture(autouse=True)
def _site_cache(settings):
    settings.MIDDLEWARE = [
        "django.middleware.cache.UpdateCacheMiddleware",
        *settings.MIDDLEWARE,
        "django.middleware.cache.FetchFromCacheMiddleware",
    ]
    cache.clear()
    yield
    cache.clear()


def test_a_scope_that_has_expired_is_refused(client, secret, monkeypatch):  # noqa: F811
    scope, later = public.scope("staff", expires_in=60), time.time() + 61

    def showing():
        asked = (
            (name, ask(client, name, arguments, secret, scope=scope)) for name, arguments in OURS
        )
        return {name for name, answers in asked if any([*map(shows, answers)])}

    assert showing() == SHOWS_TO_A_SCOPE
    monkeypatch.setattr(time, "time", lambda: later)
    assert showing() == set()


def test_metrics_health_and_recent_titles_are_asked_anew(client, secret):  # noqa: F811
    salt = Title.objects.get(title="Salt")
    recent = f"/api/v1/recent/?ids={salt.pk}"
    assert "Salt" in client.get(recent).text
    assert client.get("/metrics", headers={"Authorization": "Bearer token"}).status_code == 200
    assert client.get("/health/")["Cache-Control"] == "private, no-store"
    salt.delete()
    assert "Salt" not in client.get(recent).text
    assert client.get("/metrics").status_code == 401
    assert not cache._cache
