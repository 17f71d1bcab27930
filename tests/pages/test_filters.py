"""The pages with a collection, tags or a scope, and what a click on a result teaches."""

import html
import re
from xml.etree import ElementTree

import pytest
from django.db import OperationalError

from autocomplete_app import moderation, public
from autocomplete_app.models import Collection, Pair, Report, Search, Title, TitleDay

pytestmark = pytest.mark.usefixtures("app")


def add(title, **fields):
    return Title.objects.create(title=title, **fields)


def listed(response, name="rows"):
    return [row.suggestion.title for row in response.context[name]]


def address(response, before):
    """The first address in the page's HTML that follows this text."""
    return html.unescape(re.search(f'{before}[^>]*?href="([^"]+)"', response.text)[1])


@pytest.fixture(params=["named", "scoped"])
def filters(request):
    """What opens eleven teas, beside three that must not show."""
    Collection.objects.create(name="bar")
    Collection.objects.create(name="shop", private=request.param == "scoped")
    Title.objects.bulk_create(
        Title(title=f"Tea {n:02}", collection="shop", tags="a&b|red") for n in range(11)
    )
    add("Tea Other"), add("Tea Other", collection="shop", tags="red")
    add("Tea Other", collection="bar", tags="a&b|red")
    if request.param == "scoped":
        return {"scope": public.scope("shop", tags=["a&b"]), "tag": "red|blue"}
    return {"collection": "shop", "tag": ["a&b", "red|blue"]}


def test_every_link_of_a_page_keeps_its_filters(client, filters):
    def check(page, name, titles):
        assert listed(page, name) == [f"Tea {n:02}" for n in titles]
        assert "Other" not in page.text
        assert page.context["filters"] == first.context["filters"]
        assert '<input type="hidden" name="tag" value="blue|red">' in page.text
        assert ("no-store" in page["Cache-Control"]) == ("scope" in filters)

    first = client.get("/search/", {"q": "tea", **filters})
    check(first, "rows", range(10))
    second = client.get(address(first, 'rel="next"'))
    check(second, "rows", [10])
    [row] = second.context["rows"]
    check(client.post(row.report_link, follow=True), "rows", [10])
    assert Report.objects.get().title.title == "Tea 10"
    home = client.get(address(first, 'class="logo"'))
    check(home, "popular", range(8))
    check(client.get("/search/", {"q": "zebra", **filters}), "popular", range(8))
    check(client.get(home.context["popular"][0].link, follow=True), "rows", [0])
    assert 'data-collection="shop"' in home.text
    client.get("/search/", {"q": "other", **filters})  # Only the tags keep it from being found.
    assert set(Search.objects.values_list("text", "collection", "found")) == {
        ("tea", "shop", True),
        ("zebra", "shop", False),
        ("other", "shop", True),
    }


def test_the_address_bar_keeps_the_filters(client, filters):
    description = ElementTree.fromstring(client.get("/opensearch.xml", filters).content)
    page, suggestions = (
        client.get(url.get("template").replace("{searchTerms}", "tea"))
        for url in description.iterfind("{*}Url")
    )
    assert listed(page)[:5] == suggestions.json()[1] == [f"Tea {n:02}" for n in range(5)]
    # A browser would keep the scope long after it has expired.
    assert ('rel="search"' in page.text) == ("scope" not in filters)


def test_without_sql_a_result_opens_within_its_filters_only(client, filters, monkeypatch):
    def fail(*arguments):
        raise OperationalError

    row = client.get("/search/", {"q": "tea", **filters}).context["rows"][0]
    monkeypatch.setattr(moderation, "shown_titles", fail)
    assert client.get(row.link).status_code == 302
    assert client.get(f"/search/open/{row.suggestion.id}/?q=tea").status_code == 404


@pytest.mark.parametrize("path", ["/", "/search/", "/opensearch.xml"])
def test_a_filter_that_opens_nothing_is_refused_with_its_cause(client, path):
    add("Tea", collection="shop")
    for query, status, cause in [
        ({"collection": "nope"}, 404, "No public collection"),
        ({"scope": public.scope("shop", expires_in=-1)}, 403, "has expired"),
        ({"collection": "x" * 65}, 400, "at most 64"),
        ({"scope": "x" * 9000}, 400, "A scope has at most"),
        ({"tag": list(range(51))}, 400, "at most 50"),
    ]:
        response = client.get(path, query)
        assert (response.status_code, cause in response.text) == (status, True)
        assert 'type="hidden"' not in response.text


def test_a_tag_that_no_title_has_is_not_said_to_be_an_empty_site(client):
    add("Tea")
    assert "No title passes this filter" in client.get("/search/?tag=nope").text


def test_a_click_on_a_result_teaches_its_text_its_place_and_the_text_before(client, settings):
    settings.AUTOCOMPLETE_MIN_VISITORS, settings.AUTOCOMPLETE_AUTO_APPROVE = 1, True
    first, second = add("Modern Times", popularity=9), add("Modern Warfare", url="/mw/")
    assert '<input type="hidden" name="tried" value="qqx">' in client.get("/search/?q=qqx").text
    page = client.get("/search/?q=modern&tried=qqx")
    assert 'name="tried"' not in page.text
    for row in reversed(page.context["rows"]):
        client.get(row.link)
    days = TitleDay.objects.values_list("title_id", "keys", "placed", "first")
    assert set(days) == {(second.pk, 6, 1, 0), (first.pk, 6, 1, 1)}
    for text in ("modern", "qqx"):
        learned = {row.id for row in public.suggest(text) if row.matched == "learned"}
        assert learned == {first.pk, second.pk}


def test_a_text_that_was_only_mended_is_passed_on_as_tried(client):
    add("Salem's Lot")
    page = client.get("/search/?q=lotr")
    assert page.context["mended"] == "lot"
    assert '<input type="hidden" name="tried" value="lotr">' in page.text


def test_a_text_that_a_pick_wrote_and_a_popular_link_teach_nothing(client):
    picked, _ = add("Dune"), add("Dune Two")
    client.get(client.get(f"/search/?q=Dune&picked={picked.pk}").context["rows"][1].link)
    client.get(client.get("/search/?q=zebra").context["popular"][1].link)
    assert list(TitleDay.objects.values_list("selections", "typed", "placed")) == [(1, 0, 0)] * 2
    assert not Pair.objects.exists()
