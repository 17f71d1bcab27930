import re

import pytest
from django.core.exceptions import ValidationError
from playwright.sync_api import expect

from .box import (
    Box,
    HeldReplies,
    add,
    assert_counted,
    eventually,
    intercept,
    middle,
    second_click,
    settle,
    slow_down,
)

INT = ["Interceptor", "Interstate 60", "Interstellar"]


@pytest.fixture
def box(page, settings):
    settings.AUTOCOMPLETE_REPEAT_WINDOW = 0  # So that counting twice would show.
    add(*INT)
    page.goto("/")
    return Box(page)


def compose(page, text):
    session = page.context.new_cdp_session(page)
    caret = {"selectionStart": len(text), "selectionEnd": len(text)}
    session.send("Input.imeSetComposition", {"text": text, **caret})
    return session


def stay_on_page(page):
    """Count picks and submissions instead of following them."""
    page.evaluate("""() => {
        window.leaving = 0;
        for (const type of ["submit", "autocomplete:pick"])
            addEventListener(type, event => { event.preventDefault(); window.leaving++ });
    }""")


def test_arrows_move_through_the_rows_and_back_to_the_typed_text(box):
    box.type("int", INT)
    expect(box.field).to_have_attribute("aria-expanded", "true")
    for key, index in [
        ("Down", 0),
        ("Down", 1),
        ("Up", 0),
        ("Up", None),
        ("Up", 2),
        ("Left", None),
    ]:
        box.press(f"Arrow{key}")
        active = None if index is None else box.rows.nth(index).get_attribute("id")
        selected = box.page.get_by_role("option", selected=True).all()
        assert box.field.get_attribute("aria-activedescendant") == active
        assert [row.get_attribute("id") for row in selected] == ([active] if active else [])
    expect(box.field).to_be_focused()
    expect(box.field).to_have_value("int")


def test_escape_keeps_the_text_and_down_reopens_the_list(box):
    box.type("int", INT)
    box.press("Escape")
    box.assert_shut()
    expect(box.field).to_have_value("int")
    box.press("ArrowDown")
    expect(box.titles).to_have_text(INT)


def test_counts_are_spoken(box):
    for text, spoken in [("int", "3 suggestions"), ("interc", "1 suggestion"), ("z", "No sugg")]:
        box.field.fill(text)
        expect(box.status).to_contain_text(spoken)


def test_a_late_reply_never_replaces_a_newer_one(box):
    add("Cars", "Coco")
    replies = HeldReplies(box.page)
    box.field.press_sequentially("ca")
    replies.wait_for(2)
    replies.release(1)
    expect(box.titles).to_have_text(["Cars"])
    replies.release(0)
    assert box.titles.all_inner_texts() == ["Cars"]


@pytest.mark.parametrize(
    "dismiss",
    [
        pytest.param(lambda box: box.field.fill(""), id="clear"),
        pytest.param(lambda box: box.press("Escape"), id="escape"),
        pytest.param(lambda box: box.press("Tab"), id="tab"),
        pytest.param(lambda box: box.press("ArrowDown", "Enter"), id="pick"),
        pytest.param(lambda box: box.press("Enter"), id="submit"),
    ],
)
def test_a_dismissed_list_stays_shut_when_a_reply_arrives(box, dismiss):
    stay_on_page(box.page)
    box.type("int", INT)
    replies = HeldReplies(box.page)
    box.press("e")
    replies.wait_for(1)
    dismiss(box)
    replies.release(0)
    box.assert_shut()


def test_keys_of_an_input_method_neither_pick_nor_submit(box):
    add("にほんの映画")
    stay_on_page(box.page)
    box.field.focus()
    session = compose(box.page, "にほ")
    expect(box.rows).to_have_count(1)
    box.press("ArrowDown", "Enter")
    assert box.field.get_attribute("aria-activedescendant") is None

    session.send("Input.insertText", {"text": "にほ"})
    safari_enter = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    session.send("Input.dispatchKeyEvent", safari_enter)
    box.press("ArrowDown")
    session.send("Input.dispatchKeyEvent", safari_enter)
    assert box.page.evaluate("leaving") == 0
    box.press("Enter")
    assert box.page.evaluate("leaving") == 1


def test_a_composition_that_never_ends_gets_suggestions_and_is_left_alone(box):
    box.field.evaluate("""field => {
        window.disturbed = [];
        const { get } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
        Object.defineProperty(field, "value", { get, set: text => disturbed.push(text) });
        field.addEventListener("compositionend", () => disturbed.push("ended"));
    }""")
    box.field.focus()
    compose(box.page, "int")
    expect(box.titles).to_have_text(INT)
    compose(box.page, "interc")
    expect(box.titles).to_have_text(["Interceptor"])
    assert box.page.evaluate("disturbed") == []


def test_a_slow_click_is_counted_once_though_the_page_navigates(box):
    add("Maple Desk", url="/admin/login/")
    box.type("map", ["Maple Desk"])
    box.rows.first.click(delay=600)
    box.page.wait_for_url("**/admin/login/")
    assert_counted(box.page, {"Maple Desk": 1}, 0)


def test_a_reply_does_not_swap_the_row_that_is_being_pressed(box):
    box.type("int", INT)
    replies = HeldReplies(box.page)
    box.field.fill("interstel")
    replies.wait_for(1)
    box.rows.first.hover()
    box.page.mouse.down()
    replies.release(0)
    box.page.mouse.up()
    assert_counted(box.page, {"Interceptor": 1}, 0)


def test_a_resting_pointer_does_not_turn_enter_into_a_pick(box):
    box.type("int", INT)
    box.rows.first.hover()
    box.page.keyboard.type("ers")
    expect(box.rows).to_have_count(2)
    box.press("Enter")
    box.page.wait_for_url("**/search/?q=inters")
    assert_counted(box.page, {}, 1)


def test_markup_in_a_title_is_shown_as_text(box):
    add("cat <i>x</i> & co", detail="<b>1</b>", category="<u>c</u>")
    box.type("cat", ["cat <i>x</i> & co"])
    expect(box.rows).to_have_text("cat <i>x</i> & co <b>1</b> <u>c</u>")
    assert not box.rows.locator("i, b, u").count()


def test_a_script_address_is_refused_when_saved_and_never_followed(box):
    with pytest.raises(ValidationError, match="url"):
        add("Trap", url="javascript:void(0)")

    def tamper(route):
        answer = route.fetch().json()
        answer["suggestions"][0]["url"] = "javascript:void(0)"
        route.fulfill(json=answer)

    intercept(box.page, tamper)
    box.type("int", INT)
    box.rows.first.click()
    box.page.wait_for_url(re.compile(r"/search/\?q=Interceptor"))


@pytest.mark.parametrize("where", ["list", "results page"])
def test_own_pick_reorders_the_list_despite_the_browser_cache(box, where):
    box.type("int", INT)
    if where == "list":
        box.rows.last.click()
    else:
        box.page.goto("/search/?q=int&page=1")
        box.page.get_by_role("link", name="Interstellar").click()
    box.page.wait_for_url(re.compile("picked="))
    assert_counted(box.page, {"Interstellar": 1}, 0)
    box.page.wait_for_timeout(1000)  # The time that every server process has to learn of it.
    box.type("int", ["Interstellar", "Interceptor", "Interstate 60"])


def test_a_pick_that_opens_the_results_page_counts_one_selection_and_no_search(box):
    box.type("int", INT)
    box.press("ArrowUp", "Enter")
    expect(box.page.get_by_role("heading")).to_have_text("Results for “Interstellar”")
    expect(box.page.get_by_role("listitem")).to_contain_text("Your pick")
    assert_counted(box.page, {"Interstellar": 1}, 0)


def test_a_title_longer_than_a_query_can_be_picked(box):
    [title] = add("Long " + "🎬 word " * 60 + "end")
    box.type("long", [title.title])
    box.rows.first.click()
    expect(box.page.get_by_role("listitem")).to_contain_text("Your pick")


def test_highlights_count_code_points(box):
    add("🎬 Night")
    box.type("nig", ["🎬 Night"])
    assert box.rows.locator("mark").all_text_contents() == ["Nig"]


def test_an_arabic_title_runs_right_to_left_and_stays_joined(box):
    add("مستقبل")
    box.type("مست", ["مستقبل"])
    expect(box.titles).to_have_css("direction", "rtl")
    expect(box.titles.locator("mark")).to_have_text("مست")

    def width_as(*pieces):
        box.titles.evaluate("(title, text) => title.textContent = text", "\u200c".join(pieces))
        return box.titles.bounding_box()["width"]

    drawn = box.titles.bounding_box()["width"]
    assert drawn == pytest.approx(width_as("مستقبل"), abs=0.1)
    assert drawn != pytest.approx(width_as("مست", "قبل"), abs=1)


@pytest.mark.parametrize(("direction", "side"), [("ltr", "right"), ("rtl", "left")])
def test_text_of_either_direction_stays_clear_of_the_button(box, direction, side):
    box.page.evaluate("direction => document.dir = direction", direction)
    button = box.page.get_by_role("button").bounding_box()
    for text in ("int", "مست"):
        box.field.fill(text)
        expect(box.field).to_have_css(f"padding-{side}", f"{button['width']:g}px")


@pytest.mark.parametrize("failure", ["refused", "503", "not json"])
def test_the_field_still_searches_when_suggestions_are_down(box, failure):
    failed = []

    def fail(route):
        if failure == "refused":
            route.abort("connectionrefused")
        else:
            route.fulfill(status=503 if failure == "503" else 200, body="<html>")
        failed.append(route)

    box.type("in", INT)
    intercept(box.page, fail)
    box.press("t")
    eventually(box.page, lambda: len(failed), 1)
    expect(box.rows).to_have_count(0)
    settle(box.page)
    box.assert_shut()
    box.assert_says("Suggestions are unavailable")
    box.press("Enter")
    expect(box.page.get_by_role("heading")).to_have_text("Results for “int”")


def test_the_old_list_goes_while_the_server_is_frozen(box):
    box.type("int", INT)
    HeldReplies(box.page)
    box.page.evaluate("""() => {
        window.timer = new AbortController();
        AbortSignal.timeout = milliseconds => ((window.patience = milliseconds), timer.signal);
    }""")
    box.type("titanic", [])
    assert not box.note.count()  # The rows went before the request was given up.
    assert box.page.evaluate("timer.abort(), patience") == 5000
    box.assert_says("Suggestions are unavailable")


def test_a_double_click_on_a_slow_network_picks_that_row_once(box):
    add("Jaws", "Jaws 2", *(f"Popular Film {n}" for n in range(6)), popularity=5)
    box.page.reload()
    slow_down(box.page, 100)
    box.type("jaws", ["Jaws", "Jaws 2"])
    row, links = box.rows.last.bounding_box(), box.page.locator(".popular a").all()
    spots = (link.evaluate("link => link.getBoundingClientRect().toJSON()") for link in links)
    top = row["y"]
    covered = next(s for s in spots if s["top"] < top + row["height"] - 8 and s["bottom"] > top + 8)
    box.page.mouse.dblclick(covered["x"] + 20, max(top, covered["top"]) + 4)
    box.page.wait_for_url(re.compile("picked="))
    assert_counted(box.page, {"Jaws 2": 1}, 0)
    box.page.goto("/search/?q=popular&page=1")
    box.page.mouse.move(*middle(box.page.locator(".result a").first))
    second_click(box.page)  # On a fast network it lands on the page that the first one opened.
    assert_counted(box.page, {"Jaws 2": 1}, 0)


def test_a_tap_picks_on_a_phone(new_page):
    add(*INT)
    page = new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    page.goto("/")
    box = Box(page)
    box.type("int", INT)
    box.rows.last.tap()
    assert_counted(page, {"Interstellar": 1}, 0)


def test_a_list_that_is_not_what_was_typed_says_so(box, assert_accessible, redis_server, settings):
    box.type("intersteller", ["Interstellar"])
    box.assert_says("Showing results for “interstellar”")
    box.type("interceptor zebra", ["Interceptor"])
    box.assert_says("No exact match")
    assert_accessible(box.page)
    box.type("zebra", [])
    box.assert_says("No suggestions")
    assert_accessible(box.page)
    box.type("int", INT)
    expect(box.note).to_have_count(0)
    settings.AUTOCOMPLETE_LOCAL_INDEX = False
    redis_server.flushall()
    box.type("60", [])
    box.assert_says("Search is limited just now")
