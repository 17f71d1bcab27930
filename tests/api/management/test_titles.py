import pytest

from autocomplete_app import public
from autocomplete_app.models import Change, HistoryEntry, Title


def shown(query):
    return [suggestion.title for suggestion in public.suggest(query)]


def test_title_is_added_changed_and_deleted_with_history(api):
    added = api("POST", "titles/", {"title": "Dune", "key": 84, "aliases": ["Arrakis"]})
    address = added["Location"]
    assert (added.json()["key"], added.json()["source"]) == ("84", "import:default")
    assert shown("arra") == ["Dune"]
    public.record_selection(added.json()["id"])
    changed = api("PATCH", address, {"title": "Dune II"}).json()
    assert (changed["aliases"], changed["picks"]) == (["Arrakis"], 1)
    assert shown("dun") == ["Dune II"]
    assert api("DELETE", address).status_code == 204
    assert shown("dun") == []
    assert api("GET", address).status_code == 404
    assert list(HistoryEntry.objects.order_by("pk").values_list("user", "action", "text")) == [
        ("robot0", "Added title by API", "Dune"),
        ("robot0", "Changed title by API", "Dune II. title: 'Dune' → 'Dune II'"),
        ("robot0", "Deleted title by API", "Dune II"),
    ]


def test_title_sent_back_as_it_was_read_changes_nothing(api):
    address = f"titles/{Title.objects.create(title='Dune', source=Title.SEARCHES).pk}/"
    queued = Change.objects.count()
    assert api("PUT", address, api("GET", address).json()).status_code == 200
    assert (Change.objects.count(), HistoryEntry.objects.count()) == (queued, 0)


def test_pages_miss_no_title_while_others_are_deleted(api):
    Title.objects.bulk_create(Title(title=f"Tea {number}") for number in range(7))
    seen, address = [], "titles/?limit=3"
    while address:
        page = api("GET", address).json()
        seen += [title["title"] for title in page["results"]]
        Title.objects.filter(title__in=seen).delete()
        address = page["next"]
    assert seen == [f"Tea {number}" for number in range(7)]


def test_list_is_filtered_by_source_and_key(api):
    for source, key in [("import:a", "1"), ("import:a", "2"), ("import:b", "1")]:
        Title.objects.create(title=source + key, source=source, key=key)
    found = api("GET", "titles/?source=import:a&key=1").json()["results"]
    assert [title["title"] for title in found] == ["import:a1"]


def test_bad_value_is_refused_by_name(api):
    for name, value in [
        ("title", " "),
        ("title", "x" * 501),
        ("title", "a\0b"),
        ("url", " JavaScript:alert(1)"),
        ("popularity", -1),
        ("popularity", "NaN"),
        ("aliases", ["a|b"]),
        ("aliases", ["x"] * 51),
        ("source", "model:shop.product"),
        ("popularty", 3),
    ]:
        response = api("POST", "titles/", {"title": "Dune", name: value})
        assert (response.status_code, list(response.json())) == (400, [name])
    assert not Title.objects.exists()


def test_key_that_is_taken_is_a_conflict(api):
    statuses = [api("POST", "titles/", {"title": "Dune", "key": k}).status_code for k in "aab"]
    assert statuses == [201, 409, 201]
    assert api("PATCH", f"titles/{Title.objects.get(key='b').pk}/", {"key": "a"}).status_code == 409


def test_bulk_adds_and_updates_and_keeps_what_it_is_not_sent(api):
    old = Title.objects.create(title="Dune", key="1", detail="1984", source="import:shop")
    public.record_selection(old.pk)
    Title.objects.create(title="Dune elsewhere", key="1", hidden=True)
    rows = [{"key": "1", "popularity": 5}, {"key": "2", "title": "Dunkirk"}]
    first, second = (api("POST", "titles/bulk/?source=import:shop", rows).json() for _ in "12")
    assert first == {"added": 1, "updated": 1, "unchanged": 0}
    assert second == {"added": 0, "updated": 0, "unchanged": 2}
    found = [(s.title, s.detail, s.score) for s in public.suggest("dun")]
    assert found == [("Dune", "1984", 6), ("Dunkirk", "", 0)]
    assert HistoryEntry.objects.get().text == "import:shop: 1 added, 1 updated. Keys: 2; 1"


@pytest.mark.parametrize(
    ("bad", "name"),
    [
        ({"key": "3", "title": "Tea", "url": "data:x"}, "url"),
        ({"key": "3"}, "title"),
        ({"title": "Tea"}, "key"),
        ({"key": "2", "title": "Again"}, "key"),
        ({"key": "3", "title": "Tea", "source": "admin"}, "source"),
        (None, "detail"),
    ],
)
def test_bulk_with_one_bad_row_stores_nothing(api, bad, name):
    Title.objects.create(title="Dune", key="1", source="import:default")
    rows = [{"key": "1", "title": "Renamed"}, {"key": "2", "title": "New"}, bad]
    response = api("POST", "titles/bulk/", rows)
    assert response.status_code == 400
    assert {row: list(errors) for row, errors in response.json().items()} == {"2": [name]}
    assert [title.title for title in Title.objects.all()] == ["Dune"]


def test_bulk_takes_its_limit_and_names_it_beyond(api):
    rows = [{"key": number, "title": f"Tea {number}"} for number in range(1001)]
    assert "at most 1000" in api("POST", "titles/bulk/", rows).json()["detail"]
    assert api("POST", "titles/bulk/", rows[:1000]).json()["added"] == 1000
    assert api("POST", "titles/bulk/", ["x" * 2**21]).status_code == 413
