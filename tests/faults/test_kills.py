"""Each process is killed with SIGKILL at a random moment, and several race with each other."""

import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.scene import Visitors, ask, await_whole, id_of, stock
from tests.servers import until
from tests.site import COUNT_ALL, Site, request

moments = random.Random(7)


@pytest.fixture(scope="module")
def site():
    with Site(**COUNT_ALL) as site:
        stock(site)
        site.run("User.objects.create_superuser('owner')")
        site.token = site.manage("autocomplete_token", "owner").stdout.strip()
        yield site


def write(site, method, path, **fields):
    """The status of a write through the token API, or None if it got no answer."""
    headers = {"Authorization": f"Bearer {site.token}"}
    try:
        url = f"{site.url}/api/v1/titles/{path}"
        return request(method, url, json=fields, headers=headers).status_code
    except OSError:
        return None


def kill(pids):
    assert pids
    for pid in pids:
        os.kill(pid, signal.SIGKILL)


def kill_serve(site):
    """Only `serve` itself: the rest must follow, and must not stand in the next one's way."""
    orphans = set(site.processes("granian") + site.processes("autocomplete_worker"))
    site.child.process.kill()
    until(lambda: not orphans & set(site.processes()))
    site.stop()
    site.start()


FAULTS = {
    "one web process": lambda site: kill([max(site.processes("granian"))]),
    "web server": lambda site: kill(site.processes("granian")),
    "worker": lambda site: kill(site.processes("autocomplete_worker")),
    "serve": kill_serve,
}


@pytest.mark.parametrize("victim", FAULTS)
def test_a_kill_loses_no_acknowledged_click_or_edit(site, victim):
    def edit():
        for number in range(300):
            title = f"Edit of {victim} {number}"
            if write(site, "POST", "", title=title) == 201:
                acknowledged.append(title)
            if visitors.done.wait(0.05):
                return

    acknowledged = []
    with ThreadPoolExecutor() as pool, Visitors(site) as visitors:
        editing = pool.submit(edit)
        until(lambda: acknowledged)
        time.sleep(moments.uniform(0, 0.3))
        FAULTS[victim](site)
        until(lambda: site.processes("autocomplete_worker") and ask(site, "knight"), 60, OSError)
        visitors.go_on()
    editing.result()
    visitors.assert_every_list_was_right("cut", "refused")
    visitors.assert_each_click_counted_once("cut", "refused")
    stored = site.run(f"[t.title for t in Title.objects.filter(title__contains='of {victim}')]")
    assert set(acknowledged) <= set(stored) and len(stored) == len(set(stored))
    await_whole(site)


@pytest.mark.parametrize("victim", ["--unixsocket", "redis_keeper"])
def test_serve_restarts_its_private_redis(site, victim):
    first = site.processes("--unixsocket")
    with Visitors(site) as visitors:
        kill(site.processes(victim))
        until(lambda: site.processes("--unixsocket") not in ([], first))
        site.everywhere(lambda: ask(site, "knight"))
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)
    assert len(site.processes("--unixsocket")) == 1


def test_bulk_writes_and_fixtures_reach_the_index(site):
    def finds(query, *titles):
        site.everywhere(lambda: site.suggest(query) == list(titles))

    site.run("len(Title.objects.bulk_create([Title(title='A Zebra'), Title(title='One Zebu')]))")
    finds("zeb", "A Zebra", "One Zebu")
    zebu = id_of(site, "One Zebu")
    site.run(f"Title.objects.bulk_update([Title(pk={zebu}, title='Two Zebus')], ['title'])")
    finds("zebu", "Two Zebus")
    site.run("Title.objects.filter(title='Two Zebus').update(popularity=500)")
    finds("zeb", "Two Zebus", "A Zebra")
    site.run("Title.objects.filter(title__contains='Zeb').delete()")
    finds("zeb")
    fixture = [{"model": "autocomplete_app.title", "pk": zebu, "fields": {"title": "Old Yak"}}]
    site.manage("loaddata", "--format=json", "-", input=json.dumps(fixture))
    finds("yak", "Old Yak")
    site.await_clean_index()


def test_a_killed_import_stores_all_or_nothing_and_a_killed_reindex_harms_nothing(site):
    def imported():
        return site.run("Title.objects.filter(source='import:file').count()")

    def building():
        return site.run("Generation.objects.filter(finished=False).count()")

    file = site.folder / "titles.txt"
    file.write_text("".join(f"Row {number} of the file\n" for number in range(6000)))
    with Visitors(site) as visitors:
        # The first is killed while it starts, reads or stores; the second once it has stored.
        for moment in (lambda: time.sleep(moments.uniform(0.8, 1.6)), lambda: until(imported)):
            command = site.spawn("autocomplete_import", file, "--source=file")
            moment()
            command.stop(how=signal.SIGKILL)
            assert imported() in (0, 6000)
        site.everywhere(lambda: ask(site, "5999") == ["Row 5999 of the file"])
        site.await_health()

        unfinished = building()
        command = site.spawn("autocomplete_reindex")
        until(lambda: building() > unfinished or not command.running)
        command.stop(how=signal.SIGKILL)
        assert command.process.returncode == -signal.SIGKILL
        visitors.go_on()
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once(503)
    await_whole(site)
    site.manage("autocomplete_reindex", "--check")


def test_two_reindexes_two_workers_and_racing_edits_end_equal_to_sql(site):
    def edit(editor):
        for number in range(400):
            statuses.add(write(site, "PATCH", path, title=f"Raced by {editor} round {number}"))
            if not any(reindex.running for reindex in reindexes):
                return
            time.sleep(0.05)

    statuses = set()
    raced = site.run("Title.objects.create(title='Raced').pk")
    path = f"{raced}/"
    worker = site.spawn("autocomplete_worker")
    reindexes = [site.spawn("autocomplete_reindex") for _ in range(2)]
    try:
        with Visitors(site) as visitors, ThreadPoolExecutor() as pool:
            list(pool.map(edit, "ab"))
        assert [reindex.process.wait() for reindex in reindexes] == [0, 0]
        await_whole(site)
    finally:
        for child in (worker, *reindexes):
            child.stop()
    assert 200 in statuses and statuses <= {200, 503}
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once(503)
    assert ask(site, "raced") == [site.run(f"Title.objects.get(pk={raced}).title")]
