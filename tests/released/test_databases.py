"""What a release stored opens whole. CI runs this on SQLite, and again on PostgreSQL."""

import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.released.dump import DUMPDATA, HERE
from tests.site import Site

RELEASES = sorted(path.parent for path in HERE.glob("*/sqlite.sql"))


def restore(site, release):
    """Returns the name of the database's kind."""
    if url := site.environment.get("DATABASE_URL"):
        with psycopg.connect(url) as database:
            database.execute((release / "postgresql.sql").read_text())
        return "postgresql"
    site.data.mkdir()
    with closing(sqlite3.connect(site.data / "db.sqlite3")) as database:
        database.executescript((release / "sqlite.sql").read_text())
    return "sqlite"


def rows(dump):
    return {(row["model"], row["pk"]): row["fields"] for row in map(json.loads, dump.splitlines())}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_database_opens_whole(release):
    site = Site("serve", "--workers", "1")
    stored = rows((release / f"{restore(site, release)}.jsonl").read_text())
    opened = rows(site.manage(*DUMPDATA).stdout)
    for (model, _), row in stored.items():
        if model == "autocomplete_app.change":  # Hints for a cache, which no user gave or reads.
            row.pop("score", None), row.pop("anchors", None)
    assert {key: {name: opened[key][name] for name in row} for key, row in stored.items()} == stored
    synonyms = [row for (model, _), row in opened.items() if model.endswith(".synonym")]
    shared = {row["words"] for row in synonyms if row["language"] == "en"}
    assert "grey, gray" in shared and len(shared) <= 6

    with site:
        site.await_clean_index()
        expected = {
            "salt": ["Salt Road", "Salt Road"],
            "road salt": ["Salt Road", "Salt Road"],
            "brulee": ["Crème Brûlée"],
            "千尋": ["千と千尋"],
            "drachen": ["Box Kite"],
            "present": ["Box Kite"],
            "wind": ["wind socks"],
            "darn": ["Darn Good Pie"],
            "heck": [],
            "rude": [],
        }
        assert {typed: site.suggest(typed) for typed in expected} == expected
        rules = site.get("/api/v1/block-rules/", headers={"Authorization": "Bearer secret"})
        assert rules.status_code == 200
        assert site.click(site.run("Title.objects.get(key='k1').pk")) == 204
        assert site.run("Title.objects.create(title='New').pk") > len(expected)
