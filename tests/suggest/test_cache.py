import tracemalloc

import orjson
import pytest
from autocomplete_app.search.cache import AnswerCache

from autocomplete_app import learning
from autocomplete_app.engine import engine
from autocomplete_app.index.redis import words
from autocomplete_app.models import Title
from autocomplete_app.search.suggestions import reply_fields

pytestmark = pytest.mark.usefixtures("app")


def test_the_cache_holds_no_more_bytes_than_it_may():
    Title.objects.bulk_create(Title(title=f"Tree {n:03} {m}") for n in range(400) for m in "abc")
    cache = AnswerCache(10_000, most := 200_000)
    cache.follow(engine.refresh())
    answers = {typed: engine.answer(typed, 5) for typed in (f"tree {n:03}" for n in range(400))}
    replies = {typed: reply_fields(typed, answer) for typed, answer in answers.items()}
    tracemalloc.start()
    for typed, answer in answers.items():
        cache.put((typed, 5), orjson.dumps(replies[typed]), answer, 5)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert most / 2 < held < most * 1.2
    assert cache.get(("tree 399", 5)) and not cache.get(("tree 000", 5))


def outlasts_a_pick(typed, limit, picked):
    cache = AnswerCache(10)
    cache.follow(engine.refresh())
    cache.put((typed,), b"reply", engine.answer(typed, limit), limit)
    learning.record_selection(Title.objects.get(title=picked).pk)
    cache.follow(engine.refresh())
    return cache.get((typed,)) == b"reply"


@pytest.mark.parametrize(
    ("typed", "limit", "picked", "lasts"),
    [
        ("tea", 2, "Tea Pot", True),
        ("tea", 2, "Tea Cup", False),
        ("tea", 2, "Tea Bag", False),
        ("tea", 2, "Teak", True),
        ("tea", 2, "Green Tea", True),
        ("tea", 2, "Black Tea", False),
        ("tea", 9, "Tea Pot", True),
        ("tea", 9, "Tea Cup", False),
        ("tea", 9, "Teak", True),
        ("tea green", 9, "Green Tea", True),
    ],
)
def test_a_pick_expires_only_the_lists_that_it_changes(typed, limit, picked, lasts):
    scores = {"Tea Pot": 10.5, "Tea Cup": 10, "Tea Bag": 9.5, "Teak": 1}
    scores |= {"Green Tea": 50, "Black Tea": 99.5}
    Title.objects.bulk_create(Title(title=name, popularity=n) for name, n in scores.items())
    before = [row.id for row in engine.suggest(typed, limit=limit)]
    assert outlasts_a_pick(typed, limit, picked) == lasts
    assert ([row.id for row in engine.suggest(typed, limit=limit)] == before) == lasts


def test_a_pick_can_bring_a_title_into_a_list_that_a_bound_cut_short(monkeypatch):
    for name, value in {"FEW": 5, "PAGE": 10, "BOUND": 30, "DEEP": 25}.items():
        monkeypatch.setattr(words, name, value)
    others = [f"{word} {n}" for word in ("Amber", "Zinc") for n in range(40)]
    Title.objects.bulk_create(Title(title=name, popularity=5) for name in others)
    Title.objects.create(title="Zinc and Amber", popularity=6)
    Title.objects.create(title="Zinc or Amber", popularity=4.5)
    assert len(engine.suggest("amber zinc")) == 1
    assert not outlasts_a_pick("amber zinc", 5, "Zinc or Amber")
    assert len(engine.suggest("amber zinc")) == 2


def test_a_pick_can_bring_in_one_more_of_many_titles_that_are_typed_in_full():
    Title.objects.bulk_create(Title(title="Sao", popularity=100 - n) for n in range(20))
    Title.objects.create(title="São", popularity=80.5)
    assert not outlasts_a_pick("São", 5, "São")
    assert engine.suggest("São")[-1].title == "São"


def test_texts_that_come_once_do_not_push_out_those_that_recur():
    Title.objects.create(title="Tea")
    cache = AnswerCache(10)
    cache.follow(engine.refresh())
    answer = engine.answer("tea", 5)
    cache.put(("recurs",), b"reply", answer, 5)
    assert cache.get(("recurs",))
    for number in range(100):
        cache.put((number,), b"reply", answer, 5)
    assert (cache.get(("recurs",)), cache.get((99,)), len(cache)) == (b"reply", b"reply", 10)


def test_a_text_that_no_longer_recurs_gives_way():
    Title.objects.create(title="Tea")
    cache = AnswerCache(10)
    cache.follow(engine.refresh())
    answer = engine.answer("tea", 5)
    for number in range(100):
        cache.put((number,), b"reply", answer, 5)
        assert cache.get((number,))
    assert (cache.get((0,)), len(cache)) == (None, 10)
