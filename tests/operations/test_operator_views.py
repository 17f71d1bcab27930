"""/health/, /metrics and autocomplete_status. tests/faults tries them during real outages."""

import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from autocomplete_app import sync
from autocomplete_app.models import BlockRule, Title
from autocomplete_app.operations import worker
from autocomplete_app.sync.sampling import Auditor


def status():
    call_command("autocomplete_status", stdout=(output := StringIO()))
    return dict(re.findall(r"(\w+) +(.*)", output.getvalue()))


def test_health_is_degraded_until_a_lost_index_is_rebuilt(app, client, redis_server):
    Title.objects.create(title="Alpha")
    assert client.get("/health/").json() == {
        "status": "ok",
        "redis": True,
        "sql": True,
        "local": True,
    }
    redis_server.flushall()
    response = client.get("/health/")
    assert response.status_code == 200
    assert response.json() == {"status": "degraded", "redis": False, "sql": True, "local": True}


def test_health_and_metrics_tell_of_a_fault_that_the_audit_found(app, client, settings):
    def figures():
        text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
        return re.findall(r"(?m)^autocomplete_(?:index_healing|audit_faults_total) (\d)", text)

    settings.AUTOCOMPLETE_METRICS_TOKEN = "right"
    Title.objects.create(title="Alpha")
    assert figures() == ["0", "0"]
    Title.unqueued.update(popularity=5)
    Auditor().sample()
    healing = {"status": "degraded", "redis": True, "sql": True, "local": True, "healing": True}
    assert (client.get("/health/").json(), figures()) == (healing, ["1", "1"])
    worker.run(once=True)
    assert (client.get("/health/").json()["status"], figures()) == ("ok", ["0", "1"])


def test_metrics_are_closed_without_the_token(app, client, settings):
    Title.objects.create(title="Alpha")
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.AUTOCOMPLETE_METRICS_TOKEN = "right"
    for wrong in ("", "Bearer wrong", "Bearer ríght", "right"):
        assert client.get("/metrics", headers={"Authorization": wrong}).status_code == 401
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    assert "autocomplete_indexed_titles 1.0" in text and "autocomplete_index_up 1.0" in text


def test_status_counts_and_says_what_to_do_about_a_lost_index(app, redis_server):
    assert status()["Worker"] == "has never run"
    Title.objects.bulk_create([Title(title="Alpha"), Title(title="Heck")])
    BlockRule.objects.create(term="heck")
    worker.run(once=True)
    lines = status()
    assert lines["Titles"] == "2 (1 live, 1 blocked)"
    assert (lines["Indexed"], lines["Backlog"], lines["Rules"]) == ("1", "0", "1 in force")
    assert lines["Worker"].startswith("last beat")

    redis_server.flushall()
    with pytest.raises(CommandError, match="autocomplete_reindex"):
        status()
    sync.catch_up()
    assert status()["Indexed"] == "1"
