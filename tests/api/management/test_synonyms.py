import pytest

from autocomplete_app.models import HistoryEntry, Synonym, synonyms


def test_a_synonym_is_added_changed_and_deleted(api):
    added = api("POST", "synonyms/", {"words": [" sofa", "couch"]})
    path = added["Location"]
    assert added.json() == {
        "id": added.json()["id"],
        "words": ["sofa", "couch"],
        "finds": [],
        "language": "",
        "collection": "",
    }
    assert api("PUT", path, added.json()).json() == added.json()
    assert api("POST", "synonyms/", {"words": "Couch, Sofa"}).status_code == 409
    assert api("PATCH", path, {"finds": ["settee"]}).json()["finds"] == ["settee"]
    assert api("GET", "synonyms/").json()["results"][-1]["words"] == ["sofa", "couch"]
    assert api("DELETE", path).status_code == 204
    assert HistoryEntry.objects.filter(text__startswith="sofa, couch").count() == 3


@pytest.mark.parametrize(
    "body",
    [{}, {"words": ["sofa"]}, {"words": ["a,b", "c"]}, {"words": [1, 2]}, {"words": ["a", "b\0"]}],
)
def test_a_bad_synonym_is_refused_by_its_field(api, body):
    answer = api("POST", "synonyms/", body)
    assert (answer.status_code, list(answer.json())) == (400, ["words"])


def test_the_number_of_synonyms_is_limited(api, monkeypatch):
    monkeypatch.setattr(synonyms, "MAX_SYNONYMS", Synonym.objects.count() + 1)
    path = api("POST", "synonyms/", {"words": "a1, b1"})["Location"]
    assert "at most" in api("POST", "synonyms/", {"words": "a2, b2"}).json()["detail"]
    assert api("PATCH", path, {"words": "a3, b3"}).status_code == 200


def test_synonyms_need_their_own_permission(api_as):
    assert api_as("add_title")("POST", "synonyms/", {"words": "a1, b1"}).status_code == 403
