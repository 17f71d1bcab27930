"""The Redis that a site already has: a small pool, a moving primary, an old or limited server."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError

from autocomplete_app import db
from autocomplete_app.engine import engine
from autocomplete_app.index.redis import connection
from autocomplete_app.models import BlockRule, Generation, Title
from autocomplete_app.operations.worker import Worker
from project.environment import redis_cache
from tests.servers import Redis, certificate, free_port, old_release, until


@pytest.fixture
def use(app, settings):
    def use(location, **options):
        cache = {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": location}
        settings.CACHES = {**settings.CACHES, "autocomplete": {**cache, "OPTIONS": options}}

    return use


def by_later_word(word):
    """Only the index finds these."""
    return [found.title for found in engine.suggest(word)]


@pytest.mark.parametrize("pool", [None, "redis.ConnectionPool", "redis.BlockingConnectionPool"])
def test_eight_threads_on_four_connections_recover_from_a_pause(use, pool):
    with Redis() as redis, ThreadPoolExecutor(8) as threads:
        chosen = {"CONNECTION_POOL_CLASS": pool} if pool else {}
        use(redis.url, CONNECTION_POOL_KWARGS={"max_connections": 4}, **chosen)
        Title.objects.create(title="Green Tea")
        assert by_later_word("tea")
        redis.client.client_pause(100)
        during = list(threads.map(by_later_word, ["tea"] * 80))
        assert all(during) or pool == "redis.ConnectionPool"
        until(lambda: by_later_word("tea"), 10)
        assert len([client for client in redis.client.client_list() if client["flags"] != "U"]) <= 8


def test_writes_follow_a_primary_and_replica_that_swap_behind_one_address(use, tmp_path):
    with Redis() as first, Redis(f"replicaof 127.0.0.1 {first.port}") as second:
        address = tmp_path / "sock"
        address.symlink_to(first.folder / "sock")
        use(f"unix://{address}")
        Title.objects.create(title="Green Tea")
        key = connection.namespace()
        until(lambda: second.client.keys(f"{key}*") and first.client.wait(1, 100))
        second.client.replicaof("NO", "ONE")
        first.client.replicaof("127.0.0.1", second.port)
        address.unlink()
        address.symlink_to(second.folder / "sock")
        assert len(first.client.client_list()) > 1
        Title.objects.create(title="Black Coffee")
        assert by_later_word("coffee") == ["Black Coffee"]
        assert not (worker := Worker(threading.Event())).round() and not worker.failures


def test_a_copy_of_the_rules_is_not_trusted_after_redis_restarts_from_a_save(use, client):
    def without_sql(*arguments):
        raise OperationalError

    def ask_new_process():
        engine.close()
        with db.connection.execute_wrapper(without_sql):
            return client.get("/api/v1/suggestions/?q=darn")

    with Redis() as redis:
        use(redis.url)
        Title.objects.create(title="Darn Socks")
        redis.client.save()
        BlockRule.objects.create(term="darn")
        assert ask_new_process().json()["suggestions"] == []
        redis.kill()
        redis.start()
        assert redis.client.keys("*{rules}")
        assert ask_new_process().status_code == 503
        engine.publish_rules()
        assert ask_new_process().json()["suggestions"] == []


def test_redis_6_is_named_once_and_no_rebuild_begins(use, caplog):
    with Redis(program=old_release("redis-server", "6.2") / "bin/redis-server") as redis:
        use(redis.url)
        Title.objects.create(title="Green Tea")
        assert by_later_word("green") == ["Green Tea"]
        worker = Worker(threading.Event())
        worker.round()
        redis.client.config_resetstat()
        worker.chores = {"index": worker.chores["index"]}
        worker.round()
        assert "cmdstat_eval" not in redis.client.info("commandstats")
        errors = [record.message for record in caplog.records if record.levelno >= logging.ERROR]
        assert len(errors) == 1 and "Redis 6.2." in errors[0]
        assert not Generation.objects.exists()
        for command in ("autocomplete_status", "autocomplete_reindex"):
            with pytest.raises(CommandError, match=r"Redis 6\.2\.\d+ is too old"):
                call_command(command, stdout=StringIO())


def test_status_gives_the_other_figures_where_redis_has_no_memory_command(use):
    with Redis('rename-command MEMORY ""') as redis:
        use(redis.url)
        Title.objects.create(title="Green Tea")
        call_command("autocomplete_status", stdout=(output := StringIO()))
    lines = dict(line.split(None, 1) for line in output.getvalue().splitlines())
    assert (lines["Redis"], lines["Indexed"], lines["Memory"]) == ("answering", "1", "unknown")


def test_sentinel_works_over_tls_with_a_private_authority(use, tmp_path, monkeypatch):
    public, key = certificate(tmp_path)
    tls = [f"tls-cert-file {public}", f"tls-key-file {key}", f"tls-ca-cert-file {public}"]
    tls += ["port 0", "tls-auth-clients no", "tls-replication yes"]
    port, sentinel_port = free_port(), free_port()
    with ExitStack() as stack:
        primary = stack.enter_context(Redis(*tls, f"tls-port {port}"))
        monitor = f"sentinel monitor main 127.0.0.1 {port} 1"
        stack.enter_context(Redis(*tls, f"tls-port {sentinel_port}", monitor, sentinel=True))
        monkeypatch.setenv("REDIS_URL", f"rediss://main/0?ssl_ca_certs={public}")
        monkeypatch.setenv("REDIS_SENTINELS", f"127.0.0.1:{sentinel_port}")
        cache = redis_cache(tmp_path)
        use(cache["LOCATION"], **cache["OPTIONS"])
        Title.objects.create(title="Green Tea")
        assert by_later_word("tea") == ["Green Tea"]
        assert primary.client.keys(f"{connection.namespace()}*")


def test_the_worker_logs_an_outage_once_for_each_chore(use, caplog):
    with Redis() as redis:
        use(redis.url)
        Title.objects.create(title="Green Tea")
    worker = Worker(threading.Event())
    for _ in range(3):
        worker.round()
        assert "audit" in worker.failures
    assert caplog.text.count("The audit chore failed") == 1
