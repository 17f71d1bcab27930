"""One Redis is killed, frozen, emptied, set back or starved while the site is in use.

The site keeps no local index, which would hide what Redis answers.
"""

import pytest

from tests.faults.scene import INT, TEAS, Visitors, ask, await_whole, id_of, stock
from tests.servers import Redis, until
from tests.site import COUNT_ALL, Site


@pytest.fixture(scope="module")
def servers():
    variables = {"AUTOCOMPLETE_LOCAL_INDEX": "false", **COUNT_ALL}
    with Redis() as redis, Site(REDIS_URL=redis.url, **variables) as site:
        yield redis, site


@pytest.fixture
def redis(servers):
    redis = servers[0]
    yield redis
    (redis.folder / "dump.rdb").unlink(missing_ok=True)
    if not redis.child:
        redis.start()
    redis.thaw()
    redis.client.config_set("maxmemory", 0)


@pytest.fixture
def site(servers, redis):
    stock(servers[1])
    return servers[1]


@pytest.mark.parametrize(("fault", "cure"), [("kill", "start"), ("freeze", "thaw")])
def test_without_redis_sql_ranks_filters_and_takes_writes(site, redis, fault, cure):
    with Visitors(site) as visitors:
        getattr(redis, fault)()
        site.await_health("degraded")
        visitors.go_on()
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()

    assert site.click(id_of(site, "Interstate 60")) == 204
    site.run("Title.objects.create(title='Intact', popularity=50)")
    site.run("BlockRule.objects.create(term='interstellar')")
    expected = ["Intact", "Interstate 60", "Interceptor"]
    site.everywhere(lambda: site.suggest("int") == expected)

    getattr(redis, cure)()
    await_whole(site)
    site.everywhere(lambda: site.suggest("int") == expected)


def test_only_the_first_requests_wait_for_a_frozen_redis(site, redis):
    """A request that waited would leave a command or a connection in the frozen server's queue."""

    def arrivals():
        stats = redis.client.info("stats")
        return stats["total_connections_received"]

    before = arrivals()
    redis.freeze()
    for _ in range(200):
        assert ask(site, "tea") == TEAS
    redis.thaw()
    assert arrivals() - before < 100


def test_an_emptied_redis_is_refilled_and_no_list_is_wrong_meanwhile(site, redis):
    with Visitors(site) as visitors:
        redis.client.flushall()
        visitors.go_on()
        site.everywhere(lambda: ask(site, "knight"))
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)


def test_an_old_snapshot_catches_up_and_never_shows_what_was_blocked_since(site, redis):
    site.run("Title.objects.create(title='Intolerable Darn', popularity=70)")
    site.run("Title.objects.create(title='Deleted Later')")
    site.await_clean_index()
    redis.client.save()
    site.run("BlockRule.objects.create(term='darn')")
    site.run("Title.objects.filter(title='Deleted Later').update(title='Renamed Since')")
    site.everywhere(lambda: ask(site, "int") == INT)
    with Visitors(site) as visitors:
        redis.kill()
        redis.start()
        site.everywhere(lambda: ask(site, "since") == ["Renamed Since"])
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)
    assert ask(site, "deleted") == []


@pytest.mark.parametrize("kind", ["prefixes", "popularity", "lists", "records", "{rules}"])
def test_an_evicted_key_comes_back_and_no_list_is_wrong_meanwhile(site, redis, kind):
    def keys():
        generation = "" if kind == "{rules}" else site.run("sync.status().generation")
        return redis.client.keys(f"*{generation}*:{kind}")

    with Visitors(site) as visitors:
        assert redis.client.delete(*until(keys)) == 1
        visitors.go_on()
        until(keys)
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)


def test_flushed_scripts_are_loaded_again(site, redis):
    with Visitors(site) as visitors:
        redis.client.script_flush()
        visitors.go_on()
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)


def test_a_rebuild_without_memory_stops_and_the_old_index_answers(site, redis):
    site.run("len(Title.objects.bulk_create(Title(title=f'Pad {n} of many') for n in range(4000)))")
    await_whole(site)
    redis.client.config_set("maxmemory", redis.client.info("memory")["used_memory"] + 300_000)
    with Visitors(site, click=False) as visitors:
        rebuild = site.manage("autocomplete_reindex", check=False)
    assert rebuild.returncode == 1
    assert "memory" in rebuild.stderr and "Traceback" not in rebuild.stderr
    visitors.assert_every_list_was_right()
    # The half-built index must give its memory back, or no edit would fit.
    site.run("Title.objects.create(title='After the Famine')")
    until(lambda: ask(site, "famine") == ["After the Famine"])
    await_whole(site)
