import math

import pytest
from django.conf import settings

from autocomplete_app.engine import copy, engine
from autocomplete_app.index.local import index, reader, words
from autocomplete_app.index.redis import connection, limiter, scripts
from autocomplete_app.learning import inbox

from .servers import Redis


@pytest.fixture(scope="session")
def redis_server():
    """A client of the Redis that the tests' settings name."""
    socket = settings.CACHES["autocomplete"]["LOCATION"].removeprefix("unix://")
    server = Redis(f"unixsocket {socket}", "port 0")
    server.client.connection_pool.connection_kwargs["path"] = socket
    with server:
        yield server.client


@pytest.fixture
def app(transactional_db, redis_server):
    """An empty install on a real database and Redis, where commits really happen."""
    redis_server.flushall()
    _forget()
    yield
    _forget()


def _forget():
    engine.close()
    limiter._local.clear()
    inbox._arrivals.extend([-math.inf] * inbox.RUSH)


@pytest.fixture(autouse=True)
def _unhurried_redis(monkeypatch):
    """On a busy machine, a slow reply must not pass for an outage. Fault tests use real limits."""
    monkeypatch.setattr(connection, "QUICK", connection.PATIENT)


@pytest.fixture
def tiny_lists(monkeypatch):
    """Thresholds so low that top lists form, drain and refill among a few titles."""
    for name, value in {"CROWD": 2, "KEEP": 3, "FLOOR": 2}.items():
        monkeypatch.setitem(scripts.CONSTANTS, name, value)
    scripts.source.cache_clear()
    yield
    scripts.source.cache_clear()


@pytest.fixture
def tiny_packs(monkeypatch):
    """Thresholds so low that a few titles make several packs, top lists and a repack."""
    monkeypatch.setattr(words, "FEW", 2)
    monkeypatch.setattr(reader, "TOP_KEYS", 1)
    monkeypatch.setattr(index, "SMALL_PACK", 2)
    monkeypatch.setattr(index, "GROWTH", 1)
    monkeypatch.setattr(copy, "REPACK_TITLES", 12)
    monkeypatch.setattr(copy, "SAVE_TITLES", 3)


@pytest.fixture
def redis_only(settings):
    settings.AUTOCOMPLETE_LOCAL_INDEX = False
