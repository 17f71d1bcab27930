import pytest
from django.core.checks import run_checks

REDIS = {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": "unix:///nowhere"}
MEMORY = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}


def found():
    messages = run_checks(tags=["autocomplete"], include_deployment_checks=True)
    assert all(message.hint for message in messages)
    return [message.id.removeprefix("autocomplete.") for message in messages]


def test_the_bundled_settings_pass():
    assert found() == []


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("CACHES", {"default": MEMORY}, "W001"),
        ("AUTOCOMPLETE_CACHE_ALIAS", "missing", "W001"),
        ("CACHES", {"default": REDIS}, "W002"),
        ("CACHES", {"default": REDIS, "autocomplete": REDIS}, "W002"),
        ("AUTOCOMPLETE_PARTITION", 2, "W005"),
        ("AUTOCOMPLETE_TRUSTED_PROXIES", "all", "E001"),
        ("AUTOCOMPLETE_PUBLIC", "false", "E001"),
        ("AUTOCOMPLETE_PARTITIONS", 0, "E001"),
        ("AUTOCOMPLETE_BROWSER_CACHE", "30", "E001"),
        ("AUTOCOMPLETE_HALF_LIFE_DAYS", float("nan"), "E001"),
        ("AUTOCOMPLETE_AUTO_APPROVE", "false", "E001"),
        ("AUTOCOMPLETE_MATCH", "fuzzy", "E001"),
        ("AUTOCOMPLETE_WRITE_RATE", "often", "E001"),
        ("AUTOCOMPLETE_NAMESPACE", "{a}*", "E001"),
        ("AUTOCOMPLETE_ALLOWED_ORIGINS", "https://shop.example", "E001"),
        ("AUTOCOMPLETE_ALLOWED_ORIGINS", ["https://shop.example/"], "E001"),
    ],
)
def test_a_wrong_setting_is_reported_with_a_remedy(settings, name, value, expected):
    setattr(settings, name, value)
    assert found() == [expected]


def test_a_proxy_that_is_not_trusted_is_reported(settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert found() == []
    settings.AUTOCOMPLETE_TRUSTED_PROXIES = 0
    assert found() == ["W006"]


@pytest.mark.parametrize(("engine", "expected"), [("mysql", "E003"), ("sqlite3", "W004")])
def test_an_unfit_database_is_reported(settings, monkeypatch, engine, expected):
    monkeypatch.setitem(settings.DATABASES, "default", {"ENGINE": f"django.db.backends.{engine}"})
    assert found() == [expected]
