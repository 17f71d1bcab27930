from datetime import date, timedelta

import pytest

from autocomplete_app.learning import charts, insights, record_search, record_selection
from autocomplete_app.models import Title


def pick(title, times):
    for _ in range(times):
        record_selection(title.pk)


def test_days_hold_counts_and_the_mean_keys_of_typed_picks(calendar):
    dune = Title.objects.create(title="Dune")
    for query in ("d", "dune", ""):
        record_selection(dune.pk, query=query)
    calendar.wait(days=2)
    record_search("twitter")
    record_selection(dune.pk, query="d")
    days = insights.by_day(3).values()
    assert [(day.selections, day.searches, day.mean_keys) for day in days] == [
        (3, 0, 2.5),
        (0, 0, None),
        (1, 1, 1),
    ]
    assert insights.total(days).mean_keys == 2


def test_top_titles_count_the_period_and_rising_ones_the_gain(calendar):
    steady, new, gone = (Title.objects.create(title=name) for name in ("Steady", "New", "Gone"))
    pick(steady, 4)
    pick(new, 1)
    calendar.wait(days=7)
    pick(steady, 4)
    pick(new, 3)
    pick(gone, 9)
    gone.delete()
    assert [(row.title, row.count) for row in insights.top_titles(30, 2)] == [(steady, 8), (new, 4)]
    assert [row.count for row in insights.top_titles(7, 2)] == [4, 3]
    assert insights.rising_titles(5) == [insights.PickedTitle(new, 3, before=1)]


def test_searches_are_ranked_within_the_period(calendar):
    Title.objects.create(title="Dune")
    for text in ("old", "old", "old", "arrakis"):
        record_search(text)
    calendar.wait(days=7)
    for text in ("arrakis", "dun", "dun"):
        record_search(text)
    assert [(s.text, s.count) for s in insights.top_searches(7, 5)] == [("dun", 2), ("arrakis", 1)]
    assert [s.text for s in insights.unanswered_searches(30, 5)] == ["old", "arrakis"]


def test_a_likely_title_is_found_from_part_of_a_search(app):
    for title in ("Star Wars", "The Matrix", "Collection Day", "Gone with the Wind"):
        Title.objects.create(title=title)
    assert insights.likely_titles("star wars collection", 1)[0].title == "Star Wars"
    assert insights.likely_titles("new matrix", 1)[0].title == "The Matrix"
    assert insights.likely_titles("films with dogs", 1) == []


@pytest.mark.parametrize("highest", [0, 0.4, 1, 4, 4.1, 39, 40, 41, 399.5, 12_345_678])
def test_bars_fit_under_a_few_round_grid_lines(highest):
    first = date(2030, 1, 1)
    chart = charts.bar_chart({first: None, first + timedelta(1): highest})
    top = chart.lines[-1][0]
    assert 2 <= len(chart.lines) <= 5 and top >= highest
    assert [bar.height * top / 100 for bar in chart.bars] == pytest.approx(
        [highest] * (highest > 0)
    )
