import io
import json

import pytest
from django.core.wsgi import get_wsgi_application

from autocomplete_app import learning
from autocomplete_app.api.fastlane import fast_lane
from autocomplete_app.engine import engine
from autocomplete_app.models import BlockRule, Pin, Title

PATH = "/api/v1/suggestions/"


def caller(application):
    def get(query_string, **environ):
        reply = {}
        body = application(
            {
                "REQUEST_METHOD": "GET",
                "PATH_INFO": PATH,
                "QUERY_STRING": query_string,
                "HTTP_HOST": "localhost",
                "wsgi.url_scheme": "http",
                "wsgi.input": io.BytesIO(),
                **environ,
            },
            lambda status, headers: reply.update(headers, status=int(status[:3])),
        )
        return {**reply, "json": json.loads(b"".join(body))}

    return get


@pytest.fixture
def site(app, settings):
    settings.AUTOCOMPLETE_ALLOWED_ORIGINS = ["https://shop.example"]
    Title.objects.create(title="Interceptor", popularity=0.5)
    Title.objects.create(title="Interstellar", detail="2014", category="film")
    return get_wsgi_application()


@pytest.fixture(params=["middleware", "fast lane"])
def get(request, site):
    return caller(fast_lane(site) if request.param == "fast lane" else site)


def titles(reply):
    return [row["title"] for row in reply["json"]["suggestions"]]


def test_the_reply_has_the_public_fields_and_no_score(get):
    reply = get("q=int&category=film")
    assert reply["json"] == {
        "query": "int",
        "suggestions": [
            {
                "id": Title.objects.get(detail="2014").pk,
                "key": "",
                "title": "Interstellar",
                "detail": "2014",
                "url": "",
                "image": "",
                "category": "film",
                "highlight": [[0, 3]],
                "matched": "phrase",
                "data": {},
            }
        ],
    }
    assert reply["Cache-Control"] == "private, max-age=30"


def test_no_text_gives_the_most_popular(get):
    assert titles(get("")) == ["Interceptor", "Interstellar"]
    assert titles(get("q=&limit=1")) == ["Interceptor"]


def test_the_browser_cache_can_be_switched_off(get, settings):
    settings.AUTOCOMPLETE_BROWSER_CACHE = 0
    assert get("q=i")["Cache-Control"] == "private, no-store"


def test_bad_input_gets_a_400_that_names_the_field(get):
    bad = {
        "q": ["%00", "%ED%A0%80", "%FF", "\xff", "x" * 201],
        "category": ["%00", "x" * 101],
        "limit": ["abc", "0", "21", "-1", "1.5", "9" * 5000, "%C2%B2"],
        "match": ["fuzzy"],
        "format": ["xml"],
    }
    for field, values in bad.items():
        for value in values:
            reply = get(f"{field}={value}")
            assert (reply["status"], list(reply["json"])) == (400, [field]), value


def test_only_allowed_origins_may_read(get):
    for origin, allowed in [("https://shop.example", True), ("https://else.example", False)] * 2:
        reply = get("q=i", HTTP_ORIGIN=origin)
        assert reply.get("Access-Control-Allow-Origin") == (origin if allowed else None)
        assert "Origin" in reply["Vary"]


def test_the_address_bar_format_passes_the_filter(get):
    BlockRule.objects.create(term="interceptor")
    assert get("q=int&format=opensearch")["json"] == ["int", ["Interstellar"]]


def test_the_next_answer_shows_each_change(get):
    first, second = Title.objects.order_by("pk")
    learning.record_selection(first.pk)
    assert titles(get("q=int"))[0] == "Interceptor"
    for change, expected in [
        (lambda: [learning.record_selection(second.pk) for _ in "12"], "Interstellar"),
        (lambda: Pin.objects.create(text="int", title=first), "Interceptor"),
        (lambda: Title.objects.filter(pk=first.pk).update(title="Intern"), "Intern"),
        (lambda: BlockRule.objects.create(term="intern"), "Interstellar"),
    ]:
        change()
        engine.refresh()
        assert titles(get("q=int"))[0] == expected


def test_a_visitor_sees_their_own_pick_past_the_browsers_cache(get):
    assert titles(get("q=int&_=1")) == titles(get("q=int")) == ["Interceptor", "Interstellar"]
    learning.record_selection(Title.objects.get(detail="2014").pk)
    assert titles(get("q=int&_=1")) == ["Interstellar", "Interceptor"]


def test_a_body_in_chunks_is_refused_by_name(get):
    post = {"REQUEST_METHOD": "POST", "PATH_INFO": "/api/v1/selections/"}
    reply = get("", **post, CONTENT_TYPE="application/json", HTTP_TRANSFER_ENCODING="chunked")
    assert reply["status"] == 411
    assert "Content-Length" in reply["json"]["detail"]
