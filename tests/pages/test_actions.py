import pytest
from django.db import OperationalError

from autocomplete_app import learning
from autocomplete_app.blocking import watch
from autocomplete_app.models import BlockRule, Report, Title

OTHER_SITE = {"Origin": "https://other.example", "Sec-Fetch-Site": "cross-site"}


@pytest.fixture
def tea(app):
    return Title.objects.create(title="Green Tea", url="/tea/")


def picks():
    return round(Title.objects.get().picks)


@pytest.mark.parametrize(
    ("url", "target"),
    [
        ("https://shop.example/té", "https://shop.example/t%C3%A9"),
        ("products/tea", "/products/tea"),
        ("", "/search/?q=Green+Tea&page=1&picked={id}"),
        ("http://[broken", "/search/?q=Green+Tea&page=1&picked={id}"),
    ],
)
def test_opening_a_result_counts_a_selection_and_leads_on(client, tea, url, target):
    Title.objects.update(url=url)
    assert client.get(f"/search/open/{tea.pk}/?q=gre").url == target.format(id=tea.pk)
    assert picks() == 1


@pytest.mark.parametrize(
    ("method", "headers"), [("head", {}), ("get", {"Sec-Purpose": "prefetch"}), ("get", OTHER_SITE)]
)
def test_what_is_no_click_on_our_page_leads_on_uncounted(client, tea, method, headers):
    assert getattr(client, method)(f"/search/open/{tea.pk}/", headers=headers).url == "/tea/"
    assert picks() == 0


def test_clicks_past_the_rate_lead_on_uncounted(client, tea, settings):
    settings.AUTOCOMPLETE_REPEAT_WINDOW, settings.AUTOCOMPLETE_WRITE_RATE = 0, "2/day"
    assert {client.get(f"/search/open/{tea.pk}/").url for _ in range(4)} == {"/tea/"}
    assert picks() == 2


def test_a_result_opens_though_its_selection_cannot_be_stored(client, tea, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError

    monkeypatch.setattr(learning, "record_selection", fail)
    assert client.get(f"/search/open/{tea.pk}/").url == "/tea/"


def test_a_blocked_or_unknown_title_can_be_neither_opened_nor_reported(client, tea):
    BlockRule.objects.create(term="green")
    watch.refresh()
    for title_id in (tea.pk, 10**30):
        assert client.get(f"/search/open/{title_id}/").status_code == 404
        assert client.post(f"/search/report/{title_id}/").status_code == 404


def test_a_report_waits_for_a_moderator_and_hides_nothing(client, tea):
    page = client.post(f"/search/report/{tea.pk}/?q=green", follow=True)
    assert Report.objects.get().title == tea
    assert "<mark>Green</mark> Tea" in page.text
    assert "Reported" in page.text


def test_reports_come_only_from_our_form_and_at_a_limited_rate(client, tea, settings):
    settings.AUTOCOMPLETE_REPORT_RATE = "1/day"
    path = f"/search/report/{tea.pk}/"
    assert client.get(path).status_code == 405
    assert client.post(path, headers=OTHER_SITE).status_code == 403
    assert not Report.objects.exists()
    assert client.post(path).status_code == 303
    refusal = client.post(path)
    assert refusal.status_code == 429
    assert "1/day" in refusal.text
    assert int(refusal["Retry-After"]) > 0
