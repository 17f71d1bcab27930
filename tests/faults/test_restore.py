import sqlite3
from contextlib import closing

from tests.faults.scene import INT, ask, await_whole, stock
from tests.site import Site


def copy(source, target):
    with closing(sqlite3.connect(source)) as reader, closing(sqlite3.connect(target)) as writer:
        reader.backup(writer)


def test_a_restored_backup_wins_over_a_redis_that_is_ahead_of_it():
    with Site("serve", "--workers", "1", DATABASE_URL="") as site:
        database, backup = site.data / "db.sqlite3", site.folder / "backup.sqlite3"
        stock(site)
        copy(database, backup)
        site.run("Title.objects.create(title='Intruder', popularity=50)")
        site.run("Title.objects.filter(title='Interstellar').delete()")
        site.await_clean_index()
        site.close_console()
        site.stop()

        copy(backup, database)
        site.start()
        assert ask(site, "int") == INT
        await_whole(site)
        assert ask(site, "int") == INT
