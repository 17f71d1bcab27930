import pytest

from autocomplete_app.models import BlockRule, Title

pytestmark = pytest.mark.usefixtures("app")


def test_only_titles_that_visitors_may_see_come_back_in_the_order_asked(client):
    names = ["Dune", "Oh Heck", "Duel"]
    ids = [Title.objects.create(title=name, keywords="secret").pk for name in names]
    ids += [Title.objects.create(title="Out", **{how: True}).pk for how in ("hidden", "absent")]
    BlockRule.objects.create(term="heck")
    asked = ",".join(map(str, [10**17, *reversed(ids), ids[0]]))
    reply = client.get("/api/v1/recent/", {"ids": asked})
    assert [row["title"] for row in reply.json()["suggestions"]] == ["Duel", "Dune"]
    assert "secret" not in reply.text
    assert reply["Cache-Control"] == "private, no-store"


@pytest.mark.parametrize("ids", ["", "1,", "-1", "x", "١", "1\n", "9" * 19, ",".join("1" * 21)])
def test_bad_ids_are_refused_by_name(client, ids):
    reply = client.get("/api/v1/recent/", {"ids": ids})
    assert (reply.status_code, list(reply.json())) == (400, ["ids"])
