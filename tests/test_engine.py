"""The engine's promises about time, on a clock that only the test moves."""

import asyncio
import json
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from autocomplete_app.search.cache import AnswerCache
from django.core.asgi import get_asgi_application
from django.db import OperationalError, connection
from django.utils import timezone

from autocomplete_app import engine as engine_module
from autocomplete_app import snapshot
from autocomplete_app.api.fastlane import asgi_fast_lane
from autocomplete_app.engine import Engine, engine
from autocomplete_app.models import BlockRule, Change, Pin, Title
from tests.servers import until

PATH = "/api/v1/suggestions/"
pytestmark = pytest.mark.usefixtures("app")


@pytest.fixture
def clock(monkeypatch):
    """Add to `clock.seconds` to let time pass. The engine's threads end at once."""
    clock, began = SimpleNamespace(seconds=0.0), timezone.now()

    def read():
        clock.seconds += 1e-6
        return clock.seconds

    times = SimpleNamespace(monotonic=read, time=lambda: began.timestamp() + read())
    monkeypatch.setattr(engine_module, "time", times)
    monkeypatch.setattr(snapshot, "time", times)
    monkeypatch.setattr(timezone, "now", lambda: began + timedelta(seconds=read()))
    for job in ("_watch_rules", "_follow_picks"):
        monkeypatch.setattr(engine, job, lambda stop: None)
    return clock


@pytest.fixture
def elsewhere(monkeypatch):
    """Runs a write as another process would: this one is not told of it."""

    def write(action, **values):
        with monkeypatch.context() as patch:
            patch.setattr(engine, "_send", Engine()._send)
            patch.setattr(engine, "_send_rules", Engine()._send_rules)
            return action(**values)

    return write


@pytest.fixture
def shown(client):
    return lambda query: titles(client.get(f"{PATH}?{query}").json())


def titles(reply):
    return [row["title"] for row in reply["suggestions"]]


def lookups(redis, action):
    redis.config_resetstat()
    action()
    return redis.info("commandstats").get("cmdstat_evalsha", {"calls": 0})["calls"]


def refuse(*arguments):
    raise OperationalError


@pytest.mark.parametrize("change", ["rule", "edit"])
def test_a_change_holds_within_a_second_though_no_thread_runs(clock, elsewhere, shown, change):
    Title.objects.create(title="Darn Tea")
    clock.seconds += 1
    assert shown("q=darn") == shown("q=darn") == ["Darn Tea"]
    if change == "rule":
        elsewhere(BlockRule.objects.create, term="darn")
    else:
        elsewhere(Title.objects.update, hidden=True)
    clock.seconds += 0.99
    assert shown("q=darn") == []


def test_polls_find_a_rule_within_a_second_and_leave_requests_no_sql(clock, elsewhere, shown):
    Title.objects.create(title="Darn Tea")
    assert shown("q=darn") == ["Darn Tea"]
    elsewhere(BlockRule.objects.create, term="darn")
    added_at = clock.seconds

    def wait(seconds):
        """Stands for the thread's sleep, at whose end a request comes."""
        clock.seconds += seconds
        with connection.execute_wrapper(lambda *_: pytest.fail("A keystroke ran SQL.")):
            found = shown("q=darn")
        assert clock.seconds - added_at < 1
        return not found

    Engine._watch_rules(engine, SimpleNamespace(wait=wait))
    assert shown("q=darn") == []


def test_pins_and_rules_start_and_end_on_time(clock, shown):
    def after(hours):
        return timezone.now() + timedelta(hours=hours)

    Title.objects.create(title="Tea Darn")
    cocoa = Title.objects.create(title="Cocoa")
    Pin.objects.create(text="tea", title=cocoa, starts_at=after(1), ends_at=after(2))
    BlockRule.objects.create(term="darn", expires_at=after(3))
    for hour, before, since in [(1, [], ["Cocoa"]), (2, ["Cocoa"], []), (3, [], ["Tea Darn"])]:
        clock.seconds = hour * 3600 - 0.1
        assert shown("q=tea") == before
        clock.seconds += 1
        assert shown("q=tea") == since


def test_a_process_that_paused_needs_a_store_to_vouch_for_its_rules(
    clock, elsewhere, client, shown, redis_server
):
    Title.objects.create(title="Darn Tea")
    assert shown("q=darn") == ["Darn Tea"]
    elsewhere(BlockRule.objects.create, term="darn")
    clock.seconds += 60
    with connection.execute_wrapper(refuse):
        assert shown("q=darn") == []
        redis_server.delete(*redis_server.keys("*{rules}"))
        clock.seconds += 1
        assert shown("q=darn") == []
        clock.seconds += 60
        assert client.get(f"{PATH}?q=darn").status_code == 503


def test_a_rule_that_redis_missed_is_sent_while_sql_is_down(clock, elsewhere, shown, monkeypatch):
    Title.objects.create(title="Darn Tea")
    with monkeypatch.context() as patch:
        patch.setattr(engine, "publish_rules", engine.refresh)
        BlockRule.objects.create(term="darn")
    with connection.execute_wrapper(refuse):
        clock.seconds += 1
        assert shown("q=darn") == []
        engine.close()
        assert shown("q=darn") == []


def test_slow_expiry_of_answers_delays_neither_a_rule_nor_an_edit(elsewhere, shown, monkeypatch):
    for name in ("Darn Tea", "Cocoa"):
        Title.objects.create(title=name)
    until(lambda: shown("q=darn") and shown("q=coc") and engine._current_cache() is not None)
    is_stuck, may_go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(AnswerCache, "follow", lambda *_: is_stuck.set() or may_go_on.wait(60))
    try:
        assert is_stuck.wait(60)
        elsewhere(Title.objects.filter(title="Cocoa").update, hidden=True)
        until(lambda: shown("q=coc") == [], 10)
        elsewhere(BlockRule.objects.create, term="darn")
        until(lambda: shown("q=darn") == [], 10)
    finally:
        may_go_on.set()


def test_spellings_of_one_request_share_one_cached_answer(clock, shown, redis_server):
    Title.objects.create(title="Tea")
    engine.refresh()
    spellings = ["q=t&limit=5", "q=%74", "limit=5&q=t", *(f"q=t&t={n}" for n in range(20))]
    assert shown("q=t") == ["Tea"]
    assert lookups(redis_server, lambda: list(map(shown, spellings))) == 0
    assert lookups(redis_server, lambda: shown("q=t&_=1")) == 1


def test_a_process_shows_its_own_edits_and_picks_at_once(clock, client, shown):
    Title.objects.create(title="Tea", popularity=0.5)
    engine.refresh()
    assert shown("q=t") == ["Tea"]
    toast = Title.objects.create(title="Toast")
    engine.refresh()
    engine.expire_answers()
    assert shown("q=t") == ["Tea", "Toast"]
    client.post("/api/v1/selections/", {"id": toast.pk}, "application/json")
    assert shown("q=t") == ["Toast", "Tea"]
    toast.delete()
    assert shown("q=t") == ["Tea"]


def test_a_rush_of_picks_is_sent_in_batches_without_a_wrapper(clock, client, settings):
    settings.AUTOCOMPLETE_REPEAT_WINDOW = 0
    tea = Title.objects.create(title="Tea")
    for _ in range(50):
        client.post("/api/v1/selections/", {"id": tea.pk}, "application/json")
    (stop := threading.Event()).set()
    Engine._follow_picks(engine, stop)
    batches = list(Change.objects.filter(picked=True).values_list("batch", flat=True))
    assert (len(batches), len(set(batches))) == (50, engine_module.BATCH_FROM)
    assert engine.suggest("tea")[0].score == pytest.approx(50)


def test_idle_threads_end_and_a_request_starts_them_again(monkeypatch, shown):
    def running():
        return {"rules", "picks"} & {thread.name for thread in threading.enumerate()}

    Title.objects.create(title="Tea")
    for _ in range(2):
        with monkeypatch.context() as patch:
            assert shown("q=t&_=") == ["Tea"] and len(running()) == 2
            patch.setattr(engine_module, "IDLE_SECONDS", 0)
            until(lambda: not running())


def asgi_get(application, query):
    scope = {
        "type": "http",
        "method": "GET",
        "path": f"/shop{PATH}",
        "root_path": "/shop",
        "query_string": query,
        "headers": [(b"host", b"localhost"), (b"origin", b"https://shop.example")],
    }
    sent = []

    async def call():
        incoming = asyncio.Queue()
        incoming.put_nowait({"type": "http.request"})
        await application(scope, incoming.get, lambda m: asyncio.sleep(0, sent.append(m)))

    thread = threading.Thread(target=asyncio.run, args=[call()])
    thread.start()
    thread.join()
    headers = {name.lower(): value for name, value in sent[0]["headers"]}
    assert headers[b"access-control-allow-origin"] == b"https://shop.example"
    return sent[0]["status"], json.loads(sent[1]["body"])


@pytest.mark.parametrize("wrap", [lambda site: site, asgi_fast_lane], ids=["plain", "fast lane"])
def test_asgi_decodes_caches_and_refuses_as_wsgi_does(clock, wrap, settings, redis_server):
    settings.AUTOCOMPLETE_ALLOWED_ORIGINS = ["https://shop.example"]
    site = wrap(get_asgi_application())
    Title.objects.create(title="東京物語")
    engine.refresh()
    for query in ("東京", "東京物"):
        status, reply = asgi_get(site, f"q={query}".encode())
        assert (status, reply["query"], titles(reply)) == (200, query, ["東京物語"])
    assert lookups(redis_server, lambda: asgi_get(site, b"q=%E6%9D%B1%E4%BA%AC")) == 0
    status, reply = asgi_get(site, b"q=%FF")
    assert (status, list(reply)) == (400, ["q"])
