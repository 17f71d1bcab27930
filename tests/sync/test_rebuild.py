import os
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command

from autocomplete_app import learning, sync
from autocomplete_app.engine import engine
from autocomplete_app.index.redis.entries import Entry, pack_id
from autocomplete_app.models import Generation, State, Title
from autocomplete_app.sync import build, titles
from tests.sync.test_outbox import indexed

pytestmark = pytest.mark.usefixtures("app")


@pytest.fixture
def trees(app):
    return Title.objects.bulk_create(Title(title=f"Tree {n:02}", popularity=n) for n in range(60))


def test_edits_and_picks_during_a_rebuild_are_kept(trees, monkeypatch):
    monkeypatch.setattr(titles, "PAGE", 20)

    def meanwhile(done, total):
        if done == 20:
            Title.objects.filter(pk=trees[0].pk).update(title="Shrub")
            trees[1].delete()
            learning.record_selection(trees[2].pk)
            assert indexed("shr") == ["Shrub"]

    old = State.get().live
    sync.rebuild(meanwhile)
    assert State.get().live != old
    assert indexed("shr") == ["Shrub"]
    assert sync.check() == []
    assert sync.status().backlog == 0


def test_helper_processes_build_the_same_index(trees, redis_server, monkeypatch):
    def contents():
        keys = engine.refresh().partitions[0].keys
        sets = [redis_server.zrange(key, 0, -1, withscores=True) for key in keys[:2]]
        return sets, redis_server.hgetall(keys.lists), redis_server.hgetall(keys.records)

    one_by_one = contents()
    monkeypatch.setattr(titles, "PAGE", 7)
    monkeypatch.setattr(build, "HELPED_TITLES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(Entry, "of", folded_here := Mock(wraps=Entry.of))
    assert sync.rebuild() == 60
    assert folded_here.call_count == 7  # The first page.
    assert contents() == one_by_one


def test_an_interrupted_rebuild_harms_nothing(trees, redis_server):
    def interrupt(done, total):
        raise KeyboardInterrupt

    keys = set(redis_server.keys())
    with pytest.raises(KeyboardInterrupt):
        sync.rebuild(interrupt)
    assert set(redis_server.keys()) == keys
    assert indexed("tree")[0] == "Tree 59"


def test_a_key_evicted_during_a_rebuild_stops_it(trees, redis_server, monkeypatch):
    monkeypatch.setattr(titles, "PAGE", 10)
    live = State.get().live

    def evict(done, total):
        if done == 30:
            name = Generation.objects.get(finished=False).name
            redis_server.delete(*redis_server.keys(f"*:{name}:*:prefixes"))

    with pytest.raises(build.IndexLost):
        sync.rebuild(evict)
    assert State.get().live == live


def test_reindex_removes_the_old_generation(trees, redis_server, capsys):
    count = redis_server.dbsize()
    call_command("autocomplete_reindex")
    assert "Indexed 60 titles" in capsys.readouterr().out
    assert (redis_server.dbsize(), Generation.objects.count()) == (count, 1)


def test_an_index_of_another_format_is_rebuilt(trees):
    Generation.objects.update(format=0)
    assert not engine.refresh().partitions
    call_command("autocomplete_worker", "--once")
    assert indexed("tree")[0] == "Tree 59"


def test_partitions_follow_the_spread_of_first_characters(settings, redis_server):
    settings.AUTOCOMPLETE_PARTITIONS = 3
    Title.objects.bulk_create(Title(title=f"{first}x{n}") for first in "aбвгде" for n in range(50))
    assert [partition.size() for partition in engine.refresh().partitions] == [100, 100, 100]


DAMAGE = {
    "a lost member": lambda r, keys, id: r.zremrangebylex(keys[0], "[stree 05", "[stree 06"),
    "a stray member": lambda r, keys, id: r.zadd(keys[0], {b"sghost \0" + id: 0}),
    "a wrong score": lambda r, keys, id: r.zadd(keys[1], {id: 7}),
    "a stray score": lambda r, keys, id: r.zadd(keys[1], {pack_id(10**9): 7}),
    "a wrong list": lambda r, keys, id: r.hset(keys[2], "stree ", b"+"),
    "a lost list": lambda r, keys, id: r.hdel(keys[2], "stree "),
    "a stray list": lambda r, keys, id: r.hset(keys[2], "str", b"+"),
    "a lost record": lambda r, keys, id: r.hdel(keys[3], id),
    "a lost key": lambda r, keys, id: r.delete(keys[3]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_check_finds_damage_and_reindex_mends_it(trees, redis_server, damage):
    call_command("autocomplete_reindex", "--check")
    DAMAGE[damage](redis_server, engine.refresh().partitions[0].keys, pack_id(trees[0].pk))
    with pytest.raises(CommandError, match="Differences found"):
        call_command("autocomplete_reindex", "--check")
    sync.rebuild()
    assert sync.check() == []
