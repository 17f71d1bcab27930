"""Work that names some keys reads no others. SQLite's steps are counted, as a clock would vary."""

from contextlib import contextmanager

import pytest
from django.db import connection

from autocomplete_app import files, public
from autocomplete_app.mirror import deferred, rolling
from autocomplete_app.models import Title

OTHERS = 5000


@contextmanager
def steps_for_each_other_title(most):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(100), 100)
    try:
        yield
    finally:
        connection.connection.set_progress_handler(None, 0)
    assert sum(steps) < most * OTHERS


def add_others(source, **fields):
    keys = (f"0{number}" for number in range(OTHERS))
    Title.unqueued.bulk_create(Title(title="Elm", source=source, key=k, **fields) for k in keys)


if connection.vendor == "sqlite":  # PostgreSQL keeps its own statistics.

    @pytest.mark.parametrize("inline", [0, 200])
    def test_a_write_reads_only_its_own_titles(products, monkeypatch, inline):
        monkeypatch.setattr(deferred._flush, "__defaults__", (inline,))
        products.bulk_create(products.model(name="Oak") for _ in range(2))
        public.sync(products.model)
        add_others(Title.objects.first().source)
        with steps_for_each_other_title(2):
            products.update(in_stock=False)
        assert Title.objects.filter(absent=True).count() == 2

    def test_the_check_for_departures_goes_on_where_it_stopped(products, monkeypatch):
        monkeypatch.setattr(rolling, "CHUNK", 2)
        products.bulk_create(products.model(name="Oak") for _ in range(5))
        add_others(Title.objects.first().source, absent=True)
        check = rolling.departures()
        assert check.step()
        with steps_for_each_other_title(2):
            assert check.step()

    def test_private_rows_find_their_public_copies_by_key(app):
        add_others("import:feed")
        rows = [{"key": f"0{number}", "title": "Elm"} for number in range(20)]
        with steps_for_each_other_title(30):  # An import reads its source, but not for each row.
            files.store_rows(rows, source="feed", collection="staff", private=True)
        assert Title.objects.filter(collection="staff").count() == 20
