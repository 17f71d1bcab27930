import pytest
from django.db import connection, connections

from autocomplete_app.models import Search, Title

SELECTIONS, SEARCHES = "/api/v1/selections/", "/api/v1/searches/"


@pytest.fixture
def dune(app):
    return Title.objects.create(title="Dune")


@pytest.fixture
def post(client):
    return lambda path, body, **extra: client.post(
        path, body, **{"content_type": "application/json", **extra}
    )


def picks():
    return round(Title.objects.get().picks, 6)


def test_a_selection_is_stored_and_a_repeat_is_answered_alike(post, dune):
    for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2"):
        response = post(SELECTIONS, {"id": dune.pk, "query": "du"}, REMOTE_ADDR=address)
        assert (response.status_code, response.content) == (204, b"")
    assert picks() == 2


def test_a_beacon_is_read_as_json(post, dune):
    response = post(SELECTIONS, f'{{"id": {dune.pk}}}', content_type="text/plain;charset=UTF-8")
    assert (response.status_code, picks()) == (204, 1)


def test_unknown_and_hidden_titles_look_the_same(post, dune):
    Title.objects.update(hidden=True)
    hidden, unknown = (post(SELECTIONS, {"id": pk}) for pk in (dune.pk, dune.pk + 1))
    assert (hidden.status_code, unknown.status_code) == (404, 404)
    assert hidden.json() == unknown.json() == {"id": ["No title has this id."]}


def test_a_search_is_answered_alike_whether_or_not_it_is_stored(post, app):
    for query in ("Twitter", "ann@example.com", "  ", "İ" * 200):
        assert post(SEARCHES, {"query": query}).status_code == 204
    assert [search.text for search in Search.objects.all()] == ["twitter"]


@pytest.mark.parametrize(
    "value", ["null", "true", "0", "-1", "1.5", '"x"', "[1]", "{}", "1" + "0" * 30, '"\\u0000"']
)
def test_a_bad_id_is_named(post, dune, value):
    response = post(SELECTIONS, f'{{"id": {value}}}')
    assert (response.status_code, list(response.json())) == (400, ["id"])


@pytest.mark.parametrize("path", [SELECTIONS, SEARCHES])
@pytest.mark.parametrize("value", ["null", "[]", '"a\\u0000"', '"\\ud800"', f'"{"a" * 201}"'])
def test_a_bad_query_is_named_and_nothing_is_counted(post, dune, path, value):
    response = post(path, f'{{"id": {dune.pk}, "query": {value}}}')
    assert (response.status_code, list(response.json())) == (400, ["query"])
    assert (picks(), Search.objects.count()) == (0, 0)


@pytest.mark.parametrize("path", [SELECTIONS, SEARCHES])
def test_a_bad_body_is_refused(post, app, path):
    for body in (b"", b"{}", b"{", b"null", b"7", b"[]", b"\xff", b"[" * 4000, b'{"id": 1e999}'):
        assert post(path, body).status_code == 400, body
    assert post(path, {"query": "a" * 5000}).status_code == 413


def test_both_routes_share_one_rate_that_a_forged_header_does_not_reset(post, dune, settings):
    settings.AUTOCOMPLETE_WRITE_RATE = "2/day"
    answers = [
        post(
            path,
            {"id": dune.pk, "query": "x"},
            REMOTE_ADDR="192.0.2.1",
            HTTP_X_FORWARDED_FOR=f"198.51.100.{number}",
        )
        for number, path in enumerate([SELECTIONS, SEARCHES, SELECTIONS, SEARCHES])
    ]
    assert [answer.status_code for answer in answers] == [204, 204, 429, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 86400
    assert "2/day" in answers[-1].json()["detail"]
    assert post(SELECTIONS, {"id": dune.pk}, REMOTE_ADDR="192.0.2.2").status_code == 204


@pytest.mark.parametrize("path", [SELECTIONS, SEARCHES])
def test_another_sites_page_counts_only_once_it_is_allowed(post, dune, settings, path):
    settings.AUTOCOMPLETE_WRITE_RATE = "1/day"
    body, headers = {"id": dune.pk, "query": "dune"}, {"Origin": "https://shop.example"}
    assert (post(path, body, headers=headers).status_code, picks()) == (403, 0)
    settings.AUTOCOMPLETE_ALLOWED_ORIGINS = ["https://shop.example"]
    assert (post(path, body, headers=headers).status_code, picks()) == (204, 1)


@pytest.mark.parametrize("path", [SELECTIONS, SEARCHES])
def test_a_locked_database_gives_503_and_the_retry_counts(post, dune, path):
    sqlite = connection.vendor == "sqlite"
    body = {"id": dune.pk, "query": "dune"}
    other = connections.create_connection("default")
    try:
        with connection.cursor() as ours, other.cursor() as theirs:
            ours.execute("PRAGMA busy_timeout = 20" if sqlite else "SET lock_timeout = 20")
            theirs.execute("BEGIN")
            table = Title._meta.db_table
            theirs.execute(f"UPDATE {table} SET popularity = 1" if sqlite else f"LOCK {table}")
        assert post(path, body).status_code == 503
    finally:
        other.close()
        connection.close()
    assert picks() == 0
    assert (post(path, body).status_code, picks()) == (204, 1)
