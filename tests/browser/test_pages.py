import pytest
from playwright.sync_api import expect

from .box import Box, add, assert_counted, counted

TEAS = [f"Tea {number:02}" for number in range(1, 13)]


@pytest.fixture(autouse=True)
def count_everything(settings):
    settings.AUTOCOMPLETE_REPEAT_WINDOW = 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_pages_are_accessible_fit_the_screen_and_load_only_from_us(
    new_page, live_server, assert_accessible, scheme, width
):
    add(*TEAS, detail="2014", category="drinks")
    add("Te" + "a" * 300, popularity=5)
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 720})
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def check():
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    for path in ["/search/?q=tea&picked=1&reported=2", "/search/?q=zzzz", "/nowhere/", "/"]:
        assert "default-src 'self'" in page.goto(path).headers["content-security-policy"]
        check()
    box = Box(page)
    box.field.fill("tea")
    expect(box.rows).to_have_count(5)
    box.press("ArrowDown")
    check()
    assert all(url.startswith(live_server.url) for url in requested)


def test_a_search_counts_once_through_paging_reloading_and_going_back(page):
    add(*TEAS)
    page.goto("/")
    Box(page).field.fill("tea")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**/search/?q=tea")
    page.reload()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("listitem")).to_have_count(2)
    page.go_back()
    expect(page.get_by_role("listitem")).to_have_count(10)
    assert_counted(page, {}, 1)


def test_searching_opening_and_reporting_work_without_javascript(new_page):
    add(*TEAS)
    page = new_page(java_script_enabled=False)
    page.goto("/")
    page.get_by_role("searchbox").fill("tea")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="Report Tea 11").click()
    expect(page.get_by_role("status")).to_contain_text("A moderator will look")
    page.get_by_role("link", name="Tea 12").click()
    expect(page.get_by_role("heading")).to_have_text("Results for “Tea 12”")
    assert counted() == ({"Tea 12": 1}, 1)
