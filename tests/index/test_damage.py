"""An index that is half built or damaged is not trusted, and is mended."""

from datetime import timedelta
from itertools import count

import pytest
from django.db import connection

from autocomplete_app import learning, public, sync
from autocomplete_app.engine import engine
from autocomplete_app.index import IndexLost
from autocomplete_app.index.redis import loader, sorting
from autocomplete_app.index.redis.entries import pack_id
from autocomplete_app.models import Audit, Generation, State, Title
from autocomplete_app.operations import worker
from autocomplete_app.sync import sampling, titles
from tests.sync.test_rebuild import DAMAGE

pytestmark = pytest.mark.usefixtures("app", "redis_only")


@pytest.fixture
def trees(app, monkeypatch):
    monkeypatch.setattr(titles, "PAGE", 20)
    monkeypatch.setattr(loader, "LISTS_PER_CALL", 1)
    monkeypatch.setattr(sorting, "CHUNK", 10)
    monkeypatch.setattr(sorting, "BLOCK", 70)
    return Title.objects.bulk_create(Title(title=f"Tree {n:02}", popularity=n) for n in range(60))


def save(redis):
    return {key: redis.dump(key) for key in redis.scan_iter()}


def restore(redis, saved):
    redis.flushall()
    for key, value in saved.items():
        redis.restore(key, 0, value)


def test_a_save_from_any_moment_of_a_rebuild_is_never_read_and_is_rebuilt(trees, redis_server):
    saves = []
    sync.rebuild(lambda done, total: saves.append(save(redis_server)))
    half_built = State.get().live
    assert len(saves) > 3  # Some are from the loading, and some from between the top lists.
    for saved in saves:
        half_built.save()
        State.set(live=half_built)
        restore(redis_server, saved)
        engine.refresh()
        assert engine.explain("tree").limited and not sync.status().current
        assert worker.run(once=True) == []
        assert sync.check() == []


def test_a_rebuild_fails_if_redis_goes_back_in_time_meanwhile(trees, redis_server, monkeypatch):
    live, add, saves = State.get().live, loader.Loader.add, []

    def add_and_fail_over(self, entries):
        saves.append(save(redis_server))
        add(self, entries)
        if len(saves) == 2:
            restore(redis_server, saves[1])

    monkeypatch.setattr(loader.Loader, "add", add_and_fail_over)
    with pytest.raises(IndexLost):
        sync.rebuild()
    assert State.get().live == live


def test_a_rebuild_fails_if_only_top_lists_are_lost(trees, redis_server):
    def lose_lists(done, total):
        name = Generation.objects.get(finished=False).name
        for key in redis_server.keys(f"*:{name}:*:lists"):
            redis_server.hdel(key, redis_server.hkeys(key)[0])

    with pytest.raises(IndexLost):
        sync.rebuild(lose_lists)


def test_a_generation_that_returns_with_an_old_save_is_removed(trees, redis_server):
    old, saved = State.get().live, save(redis_server)
    others = {b"autocomplete:other:0123abcd:{1}:records", b"mine"}
    sync.rebuild()
    Generation.objects.filter(pk=old.pk).delete()
    restore(redis_server, saved)
    redis_server.mset(dict.fromkeys(others, 1))
    assert worker.run(once=True) == []
    assert redis_server.keys(f"*{old.name}*") == []
    assert others <= set(redis_server.keys()) and sync.check() == []


@pytest.mark.parametrize("damage", sorted(DAMAGE.keys() - {"a lost key"}))
def test_the_running_audit_finds_damage_and_has_it_mended(trees, redis_server, monkeypatch, damage):
    monkeypatch.setattr(sampling, "SAMPLE_SIZE", 25)
    auditor = sync.Auditor()
    DAMAGE[damage](redis_server, engine.refresh().partitions[0].keys, pack_id(trees[0].pk))
    for _ in range(8):
        auditor.sample()
    assert Audit.get().faults == 1 and Audit.get().is_healing(State.get())
    sync.catch_up()
    assert sync.check() == [] and not Audit.get().is_healing(State.get())


def test_the_audit_takes_no_change_on_its_way_for_damage(trees, monkeypatch):
    monkeypatch.setattr(sampling, "REST", timedelta())
    monkeypatch.setattr(sync, "after_commit", lambda *_, **__: None)
    Title.objects.filter(pk=trees[0].pk).update(title="Shrub")
    trees[1].delete()
    auditor = sync.Auditor()
    for _ in range(4):
        auditor.sample()
    assert Audit.get().faults == 0


def test_a_program_is_told_when_its_list_is_limited(trees, redis_server):
    rows = public.suggest("59", limit=1)
    assert ([row.title for row in rows], rows.limited) == (["Tree 59"], False)
    redis_server.flushall()
    rows = public.suggest("59")
    assert (rows, rows.limited) == ([], True)


@pytest.mark.parametrize("edit", [{"hidden": True}, {"title": "Shrub"}])
@pytest.mark.parametrize("typed", ["tree", ""])
def test_a_list_from_sql_is_right_though_an_edit_comes_between_its_queries(
    trees, redis_server, typed, edit
):
    redis_server.flushall()
    engine.refresh()
    queries = count(1)

    def edit_before_the_second(execute, sql, *rest):
        if ("score" in sql or "popularity" in sql) and next(queries) == 2:
            Title.unqueued.filter(title="Tree 59").update(**edit)
        return execute(sql, *rest)

    with connection.execute_wrapper(edit_before_the_second):
        found = engine.explain(typed, limit=3)
    assert found.limited
    assert [row.title for row in found.shown] == ["Tree 59", "Tree 58", "Tree 57"]


def test_equal_long_titles_cost_a_list_for_each_key_and_not_for_each_byte(redis_server):
    title = "".join(chr(0x4E00 + n) for n in range(200))
    equal = Title.objects.bulk_create(Title(title=title, category="x") for _ in range(32))

    def commands(change):
        redis_server.config_resetstat()
        change()
        return sum(stat["calls"] for stat in redis_server.info("commandstats").values())

    members = 201
    assert commands(lambda: Title.objects.create(title=title, category="x")) < 20 * members
    assert commands(lambda: learning.record_selection(equal[9].pk)) < 10 * members
    assert engine.suggest(title[50:60], category="x")[0].id == equal[9].pk
    assert sync.check() == []
