"""Nothing that visitors typed follows a title to another collection."""

import json

import pytest
from django.core import serializers
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from autocomplete_app import public
from autocomplete_app.engine import engine
from autocomplete_app.files import BadFile, store_rows
from autocomplete_app.learning import insights, pairs, review
from autocomplete_app.mirror import store
from autocomplete_app.models import Collection, Pair, Search, Title
from autocomplete_app.models.pairs import hash_text


def save(title):
    title.collection = "staff"
    title.save()
    title.save()


def load_fixture(title):
    [row] = json.loads(serializers.serialize("json", [title]))
    row["fields"]["collection"] = "staff"
    next(serializers.deserialize("json", json.dumps([row]))).save()


def moved(title):
    title.collection = "staff"
    return [title]


ROUTES = {
    "save": save,
    "update": lambda title: Title.objects.update(collection="staff"),
    "bulk_update": lambda title: Title.objects.bulk_update(moved(title), ["collection"]),
    "bulk_create": lambda title: Title.objects.bulk_create(
        moved(title), update_conflicts=True, unique_fields=["id"], update_fields=["collection"]
    ),
    "loaddata": load_fixture,
    "mirror": lambda title: store.apply(store.plan(title.source, {"k": {"collection": "staff"}})),
    "import": lambda title: store_rows([{"key": "k", "title": "Dune"}], collection="staff"),
}


def found(text, collection):
    engine.refresh()
    return [row.title for row in public.suggest(text, scope=public.scope(collection))]


@pytest.fixture
def dune(app, settings):
    """In `news`, where visitors taught it one text, and a moderator added another."""
    settings.AUTOCOMPLETE_MIN_VISITORS = 1
    store_rows([{"key": "k", "title": "Dune", "aliases": "Spice"}], collection="news")
    Collection.objects.create(name="staff", private=True)
    title = Title.objects.get()
    public.record_selection(title.pk, query="sandworm")
    pairs.approve(Pair.objects.all())
    public.record_search("arrakis", collection="news")
    review.make_alias(Search.objects.get().pk, title.pk)
    assert found("sandw", "news") == found("arrakis", "news") == ["Dune"]
    return Title.objects.get()


def assert_parted():
    assert found("sandw", "staff") == found("arrakis", "staff") == []
    assert found("spice", "staff") == ["Dune"] and not Pair.objects.exists()
    assert insights.top_titles(7, 5, "news") == []
    assert [row.count for row in insights.top_titles(7, 5, "staff")] == [1]


@pytest.mark.parametrize("route", ROUTES)
def test_a_moved_title_leaves_its_pairs_search_aliases_and_insights(dune, route):
    ROUTES[route](dune)
    assert_parted()


def test_a_title_that_stays_keeps_them(dune):
    Title.objects.update(collection="news", detail="1965")
    assert found("sandw", "news") == found("arrakis", "news") == ["Dune"]


def test_an_upgrade_parts_titles_that_had_moved_and_learns_where_sources_went(dune):
    last_release = ("autocomplete_app", "0009_index_pairs_with_text")
    engine.close()
    call_command("migrate", *last_release, verbosity=0)
    try:
        old = MigrationLoader(connection).project_state(last_release).apps.get_model
        old("autocomplete_app", "Title").objects.update(collection="staff")
        for text, home in [("kept", "staff"), ("older key", "unknown")]:
            counts = {"day": 1, "begun_at": 1, "text_hash": hash_text(home, text)}
            old("autocomplete_app", "Pair").objects.create(title_id=dune.pk, text=text, **counts)
    finally:
        call_command("migrate", verbosity=0)
    assert sorted(Pair.objects.values_list("text", flat=True)) == ["kept", "older key"]
    Pair.objects.all().delete()
    call_command("autocomplete_worker", "--once")
    assert_parted()
    with pytest.raises(BadFile, match="private collection “staff”"):
        store_rows([{"title": "Dune"}])
