"""The demo's shop, and with it the form fields' script in a form, a formset and admin."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.site import Site

from .box import Box, eventually
from .conftest import PATIENCE_MS


@pytest.fixture(scope="module")
def demo():
    with Site("demo", "--workers", "1") as site:
        site.environment["AUTOCOMPLETE_DATA_DIR"] = str(site.data / "demo")
        site.environment["DATABASE_URL"] = ""
        yield site
        assert "Traceback" not in site.log


@pytest.fixture
def visitor(launch, demo):
    """Opens a page. An uncaught script error fails the test."""
    faults = []

    def open_page(path, **options):
        context = browser.new_context(base_url=demo.url, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        (page := context.new_page()).goto(path)
        return page

    with launch() as browser:
        yield open_page
    assert not faults


def pick(field, text, title):
    field.fill(text)
    field.page.locator(".autocomplete-row", has_text=title).click()


def test_the_box_has_groups_prices_and_a_filter(visitor, assert_accessible):
    box = Box(page := visitor("/shop/"))
    box.field.fill("li")
    expect(page.locator(".autocomplete-heading")).to_have_text(
        ["Searches", "Categories", "Products"]
    )
    assert_accessible(page)
    box.field.fill("teapot")
    expect(box.rows).to_have_text([re.compile(r"Round.*€48\.00", re.S), re.compile("Sold out")])
    box.press("Escape")
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_be_checked()
    box.field.fill("teapot")
    expect(box.rows).to_have_text([re.compile("Round Teapot")])
    pick(box.field, "solid", "solid oak")
    expect(page.locator(".cards span")).to_have_text(
        ["Oak Kitchen Chair", "Oak Coffee Table", "Oak Wall Clock"]
    )


def test_an_order_takes_picks_in_first_and_added_lines(visitor, demo, assert_accessible):
    page = visitor("/shop/order/?product=1")
    fields = page.get_by_label("Product")
    page.get_by_label("Your name").fill("A Customer")
    pick(fields.first, "ramen", "Ramen Bowl")
    page.evaluate("document.querySelector('.sheet').reset()")
    expect(fields.first).to_have_value("Breakfast Mug")
    page.get_by_label("Your name").fill("A Customer")

    page.get_by_text("Add a line").click()
    # The page is asked for a new scope in place of one that is refused.
    fields.last.evaluate("input => (input.dataset.scope += 'x')")
    box = Box(page, ".line:last-child")
    box.type("teap", ["Round Teapot"])
    assert_accessible(page)
    box.press("Enter", "ArrowDown")
    expect(box.rows).to_have_count(1)
    box.press("ArrowDown", "Enter")
    expect(fields.last).to_have_value("Round Teapot")
    picks = "round(Title.objects.get(title='Round Teapot').picks)"
    eventually(page, lambda: demo.run(picks), 1)
    assert demo.run("Order.objects.count()") == 0

    pick(fields.nth(1), "salad", "Salad Bowl")
    fields.nth(1).fill("")
    page.evaluate(
        "fetch('', {method: 'POST', body: new FormData(document.querySelector('.sheet'))})"
    )
    page.get_by_text("Place the order").click()
    lines = ["1 × Breakfast Mug", "1 × Round Teapot", "Total"]
    expect(page.locator(".receipt span")).to_have_text(lines)
    assert demo.run("Line.objects.count()") == 2
    demo.run("Order.objects.all().delete()")


def test_an_order_needs_no_javascript(visitor, demo):
    page = visitor("/shop/order/", java_script_enabled=False)
    page.get_by_label("Product").first.fill("bud vase")
    page.get_by_label("Product").last.fill("bowl")
    page.get_by_label("Your name").fill("A Customer")
    page.keyboard.press("Enter")
    page.get_by_label("Salad Bowl").check()
    page.get_by_text("Place the order").click()
    lines = ["1 × Bud Vase", "1 × Salad Bowl", "Total"]
    expect(page.locator(".receipt span")).to_have_text(lines)
    demo.run("Order.objects.all().delete()")


def test_admin_has_the_fields_in_forms_inlines_and_beside_its_pop_ups(visitor, demo):
    page = visitor("/admin/demo_shop/product/1/change/")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(re.findall(r"Password: (\S+)", demo.log)[1])
    page.keyboard.press("Enter")
    category = page.get_by_role("combobox", name="Category")
    expect(category).to_have_value("Kitchen")
    with page.expect_popup() as opened:
        page.locator("#add_id_category").click()
    opened.value.get_by_label("Name").fill("Cups")
    opened.value.get_by_role("button", name="Save").click()
    expect(category).to_have_value("Cups")
    for box in page.locator(".autocomplete-chosen input").all():
        box.uncheck()
    for text, title in [("espr", "Espresso Cup"), ("ramen", "Ramen Bowl"), ("espr", "Espresso")]:
        pick(page.get_by_label("Goes with"), text, title)
        page.wait_for_timeout(500)  # Or the next pick would be half of a double click.
    expect(page.locator(".autocomplete-chosen :checked")).to_have_count(2)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    saved = "Product.objects.filter(pk=1).values_list('category__name', 'goes_with__name')"
    assert demo.run(f"sorted({saved})") == [("Cups", "Espresso Cup"), ("Cups", "Ramen Bowl")]

    page.goto("/admin/demo_shop/order/add/")
    page.get_by_label("Customer").fill("A Customer")
    for index, title in enumerate(["Tea Mug", "Wool Cushion"]):
        page.get_by_text("Add another Line").click()
        pick(page.locator(f"#id_lines-{index}-product_text"), title[:6], title)
    expect(page.locator("#lines-1 .autocomplete-list")).to_have_count(1)
    expect(page.locator("#change_id_lines-1-product")).to_have_attribute("href", re.compile("/17/"))
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    lines = demo.run("sorted(map(str, Line.objects.all()))")
    assert lines == ["1 × Tea Mug", "1 × Wool Cushion"]
    demo.run("Order.objects.all().delete()")


def test_the_results_name_a_mended_text(visitor):
    page = visitor("/shop/?q=teapott")
    expect(page.get_by_role("heading", level=1)).to_have_text("Results for “teapot”")
    expect(page.locator(".note")).to_have_text("Nothing matched “teapott” as typed.")


def test_without_redis_a_search_still_finds_later_words(demo):
    redis = int((demo.data / "demo/redis.pid").read_text())
    os.kill(redis, signal.SIGSTOP)
    try:
        page = demo.get("/shop/?q=cushion", headers={"Sec-Fetch-Site": "same-origin"}).text
    finally:
        os.kill(redis, signal.SIGCONT)
    demo.await_health()
    assert "may be missing" not in page and "Cushion" in page
    assert "No products found" not in page
    [found] = demo.run("[one.found for one in Search.objects.filter(text='cushion')]")
    assert found
