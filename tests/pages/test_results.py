import re
from xml.etree import ElementTree

import pytest
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from autocomplete_app.engine import engine
from autocomplete_app.models import BlockRule, Search, Title
from autocomplete_app.search import Unavailable

pytestmark = pytest.mark.usefixtures("app")


def listed(response):
    return [row.suggestion.title for row in response.context["rows"]]


def test_results_are_paged_to_a_stated_depth(client):
    Title.objects.bulk_create(Title(title=f"Tea {n}", popularity=200 - n) for n in range(105))
    pages = [client.get("/search/", {"q": "tea", "page": n}) for n in range(1, 12)]
    assert [title for page in pages[:10] for title in listed(page)] == [
        f"Tea {n}" for n in range(100)
    ]
    assert "The best 100 titles" in pages[0].text
    assert 'rel="next"' not in pages[9].text
    assert pages[10].status_code == 404
    assert "Results stop at 100 titles" in pages[10].text


@pytest.mark.parametrize("page", ["abc", "-1", "0", "7", ""])
def test_an_odd_page_number_shows_the_nearest_page(client, page):
    Title.objects.create(title="Tea")
    assert listed(client.get("/search/", {"q": "tea", "page": page})) == ["Tea"]


def test_a_blocked_title_is_on_no_page(client):
    Title.objects.create(title="What the Heck", popularity=9)
    Title.objects.create(title="What Women Want")
    BlockRule.objects.create(term="heck")
    engine.refresh()
    for path in ["/", "/search/", "/search/?q=what", "/search/?q=zzz"]:
        text = client.get(path).text
        assert "Women Want" in text
        assert "Heck" not in text


def test_a_category_narrows_the_results_and_stays_in_the_links(client):
    Title.objects.create(title="Dune", category="book")
    Title.objects.create(title="Dunkirk", category="film")
    response = client.get("/search/?q=dun&category=film")
    assert listed(response) == ["Dunkirk"]
    assert '<input type="hidden" name="category" value="film">' in response.text
    assert client.get(response.context["rows"][0].link).status_code == 302


def test_nothing_found_says_so_and_is_recorded(client):
    assert "Nothing found" in client.get("/search/?q=zebra").text
    assert list(Search.objects.values_list("text", "count", "found")) == [("zebra", 1, False)]


def test_text_stays_text_and_highlights_count_code_points(client):
    Title.objects.create(title='🎬 cat <i>"x"</i>', detail="<i>d", category="<i>c", image='/"><i>')
    for path in ["/", "/search/?q=cat", '/search/?q="><i>', "/search/?category=<i>c"]:
        assert "<i>" not in client.get(path).text
    assert "🎬 <mark>cat</mark> &lt;i&gt;" in client.get("/search/?q=cat").text


@pytest.mark.parametrize(
    ("query", "named"),
    [({"q": "x" * 201}, "at most 200"), ({"q": "\0"}, "NUL"), ({"category": "x" * 101}, "100")],
)
def test_bad_input_is_refused_by_name(client, query, named):
    response = client.get("/search/", query)
    assert response.status_code == 400
    assert named in response.text


def test_when_nothing_can_be_suggested_the_pages_say_so_and_keep_their_box(client, monkeypatch):
    def unavailable(*arguments, **options):
        raise Unavailable

    monkeypatch.setattr(engine, "suggest", unavailable)
    monkeypatch.setattr(engine, "explain_results", unavailable)
    assert 'role="search"' in client.get("/").text
    response = client.get("/search/?q=tea")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert 'value="tea"' in response.text
    assert 'href="/search/?q=tea"' in response.text


def test_public_pages_need_no_login_no_cookie_and_none_of_the_bundled_templates(client, settings):
    settings.TEMPLATES = [{"BACKEND": settings.TEMPLATES[0]["BACKEND"], "APP_DIRS": True}]
    login = "django.contrib.auth.middleware.LoginRequiredMiddleware"
    settings.MIDDLEWARE, settings.AUTOCOMPLETE_PUBLIC = [*settings.MIDDLEWARE, login], True
    Title.objects.create(title="Tea")
    for path in ["/", "/search/?q=tea", "/opensearch.xml"]:
        response = client.get(path)
        assert response.status_code == 200
        assert "<footer" not in response.text
        assert not response.cookies


def test_the_address_bar_gets_working_addresses(client):
    Title.objects.create(title="Tea")
    description = ElementTree.fromstring(client.get("/opensearch.xml").content)
    addresses = {
        url.get("type"): url.get("template").replace("{searchTerms}", "te")
        for url in description.iterfind("{*}Url")
    }
    assert listed(client.get(addresses["text/html"])) == ["Tea"]
    assert client.get(addresses["application/x-suggestions+json"]).json()[:2] == ["te", ["Tea"]]


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_error_pages_need_no_request(name):
    assert re.search(r"<h1>\w", render_to_string(f"{name}.html"))


def test_an_unknown_category_is_not_said_to_be_an_empty_site(client):
    Title.objects.create(title="Tea")
    text = client.get("/search/?q=&category=nope").text
    assert "There are no titles in “<bdi>nope</bdi>”" in text
    assert "no titles here yet" not in text


def test_without_an_index_the_page_says_that_search_is_limited_and_logs_no_miss(
    client, redis_server, settings
):
    matrix = Title.objects.create(title="The Matrix", url="/matrix/")
    client.get("/search/?q=zebra", REMOTE_ADDR="10.0.0.2")
    link = client.get("/search/?q=matrix&page=1").context["rows"][0].link
    settings.AUTOCOMPLETE_LOCAL_INDEX = False
    redis_server.flushall()
    for text in ("matrix", "zebra"):
        page = client.get("/search/", {"q": text}).text
        assert "some titles may be missing" in page
        assert "Nothing found" not in page
    assert dict(Search.objects.values_list("text", "found")) == {"matrix": True, "zebra": False}
    assert client.get(link).url == matrix.url


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("grean tea", "Results for “green tea”"),
        ("green zebra", "No exact match for “green zebra”"),
        ("tea green", "Results for “tea green”"),
    ],
)
def test_the_heading_says_when_the_rows_are_not_what_was_typed(client, text, heading):
    Title.objects.create(title="Green Tea")
    page = client.get("/search/", {"q": text})
    assert listed(page) == ["Green Tea"]
    assert strip_tags(re.search("<h1>.*</h1>", page.text)[0]) == heading
