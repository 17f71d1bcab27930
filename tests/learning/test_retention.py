from django.apps import apps

from autocomplete_app import learning
from autocomplete_app.learning import record_search, record_selection, retention, review
from autocomplete_app.models import (
    BlockRule,
    Search,
    SearchDay,
    Searcher,
    SearchTotal,
    Title,
    TitleDay,
    Vote,
)


def logged():
    return set(Search.objects.values_list("text", flat=True))


def search_by(visitors, text):
    for visitor in visitors:
        record_search(text, visitor=visitor)


def test_no_address_is_stored_and_no_cookie_set(client, app, redis_server):
    title = Title.objects.create(title="Dune")
    for route, body in (("selections", {"id": title.pk}), ("searches", {"query": "twitter"})):
        response = client.post(
            f"/api/v1/{route}/", body, content_type="application/json", REMOTE_ADDR="192.0.2.77"
        )
        assert (response.status_code, dict(response.cookies)) == (204, {})
    tables = [list(model._base_manager.values()) for model in apps.get_models()]
    stored = repr([tables, redis_server.keys()])
    assert "twitter" in stored
    assert "192.0.2.77" not in stored and "c000024d" not in stored


def test_votes_are_forgotten_when_their_window_ends(calendar):
    record_selection(Title.objects.create(title="Dune").pk, visitor="ann")
    calendar.work(seconds=3599)
    assert Vote.objects.count() == 1
    calendar.work(seconds=1)
    assert not Vote.objects.exists()


def test_a_searchs_visitors_are_forgotten_as_soon_as_there_are_enough(calendar):
    search_by("abcd", "twitter")
    assert Searcher.objects.count() == 4
    search_by("efg", "twitter")
    assert not Searcher.objects.exists()


def test_a_searchs_visitor_is_forgotten_after_thirty_days(calendar):
    search_by("a", "twitter")
    calendar.work(days=29)
    search_by("b", "twitter")
    calendar.work(days=1)
    assert Searcher.objects.count() == 1


def test_rare_searches_expire_first_and_decided_ones_never(calendar):
    Title.objects.create(title="Dune")
    search_by("abcde", "rejected")
    review.reject(Search.objects.all())
    search_by("abcde", "waiting")
    search_by("abcde", "dune")
    search_by("a", "rare")
    calendar.work(days=29)
    assert logged() == {"rejected", "waiting", "dune", "rare"}
    calendar.work(days=1)
    assert logged() == {"rejected", "waiting", "dune"}
    assert TitleDay.objects.exists()
    calendar.work(days=60)
    assert logged() == {"rejected"}
    assert not any(model.objects.exists() for model in (TitleDay, SearchDay, SearchTotal))


def test_a_flood_of_rare_searches_pushes_out_only_its_own_kind(calendar, monkeypatch):
    monkeypatch.setattr(retention, "MAX_UNDECIDED", 3)
    monkeypatch.setattr(retention, "BATCH", 2)
    Title.objects.create(title="Dune")
    search_by("abcde", "waiting")
    search_by("ab", "dune")
    for number in range(8):
        search_by("a", f"noise {number}")
    calendar.work()
    assert len(logged()) == 3
    assert logged() > {"waiting", "dune"}


def test_a_new_rule_deletes_the_searches_that_it_matches(calendar, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    for text in ("heck", "checkout", "tea", "what the h3ck", "heck yes"):
        search_by("a", text)
    while learning.chores():
        pass
    BlockRule.objects.create(term="heck")
    while learning.chores():
        pass
    assert logged() == {"checkout", "tea"}
    assert SearchDay.objects.count() == Searcher.objects.count() == 2
