"""The Python API that a host site calls."""

import pytest

from autocomplete_app import public
from autocomplete_app.models import Search, Title


def test_every_listed_name_exists():
    assert all(getattr(public, name) for name in public.__all__)
    assert not hasattr(public, "missing")


def test_suggest_passes_on_its_options(app):
    Title.objects.create(title="Dark City", category="film", popularity=2)
    Title.objects.create(title="Darkness", category="book", popularity=1)
    Title.objects.create(title="After Dark", category="book")

    def shown(**options):
        return [suggestion.title for suggestion in public.suggest("dark", **options)]

    assert isinstance(public.suggest("dark")[0], public.Suggestion)
    assert shown(limit=1) == ["Dark City"]
    assert shown(category="book") == ["Darkness", "After Dark"]
    assert shown(category="book", match="start") == ["Darkness"]
    with pytest.raises(ValueError):
        shown(limit=21)


def test_selection_counts_once_for_a_request_and_always_without(app, rf):
    title = Title.objects.create(title="Dune")
    counted = [public.record_selection(title.pk, request=r) for r in (rf.get("/"), None) * 2]
    assert counted == [True, True, False, True]
    with pytest.raises(Title.DoesNotExist):
        public.record_selection(title.pk + 1)


def test_search_counts_once_for_a_request_and_always_without(app, rf):
    for request in (rf.get("/"), None) * 2:
        public.record_search("garden hose", request=request, found=True)
    assert Search.objects.values_list("count", "found").get() == (3, True)
