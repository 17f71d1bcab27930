"""Rows that change without a write of their own through the ORM."""

import threading
from datetime import timedelta

from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from autocomplete_app import public
from autocomplete_app.mirror import deferred, rolling, watching
from autocomplete_app.models import State, Title
from autocomplete_app.operations import worker


def run_sql(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def test_dependents_leave_at_once_however_many_they_are(shop, shown):
    hidden = shop.Tag.objects.filter(name=OuterRef("brand__name"))
    branded = shop.Product.objects.filter
    public.register(
        shop.Product,
        where=lambda rows: rows.exclude(Exists(hidden)),
        dependents={shop.Tag: lambda tag: branded(brand__name=tag.name) if tag.name else None},
    )
    oak, count = shop.Brand.objects.create(name="Oak"), deferred.MAX_INLINE + 1
    shop.Product.objects.bulk_create(shop.Product(name="Oak Desk", brand=oak) for _ in range(count))
    shop.Product.objects.create(name="Elm Desk")
    public.sync(shop.Product)
    shop.Tag.objects.create(name="")
    tag = shop.Tag.objects.create(name="Oak")
    assert shown("desk") == ["Elm Desk"]
    tag.delete()
    worker.run(once=True)
    assert Title.objects.live().count() == count + 1


def test_worker_repairs_what_raw_sql_removed_changed_and_added(products, shown, monkeypatch):
    monkeypatch.setattr(rolling, "CHUNK", 2)
    for number in range(6):
        products.create(pk=number + 8, name=f"Desk {number}")
    run_sql(
        "UPDATE shop_product SET in_stock = FALSE WHERE id IN (8, 12)",
        "DELETE FROM shop_product WHERE id = 10",
        "UPDATE shop_product SET name = 'Desk Five' WHERE id = 13",
        "INSERT INTO shop_product (id, name, photo, in_stock) VALUES (100, 'Desk 6', '', TRUE)",
    )
    assert Title.objects.live().count() == 6
    assert worker.run(once=True) == []
    assert sorted(shown("desk")) == ["Desk 1", "Desk 3", "Desk 6", "Desk Five"]


def test_worker_names_a_bad_row_once(products, monkeypatch, caplog):
    monkeypatch.setattr(rolling, "REST_SECONDS", 0)
    monkeypatch.setattr(rolling, "REST_FACTOR", 0)
    run_sql("INSERT INTO shop_product (name, photo, in_stock) VALUES (' ', '', TRUE)")
    check = rolling.changes()
    check.step(), check.step()
    assert caplog.text.count("cannot be blank") == 1


def test_worker_withdraws_the_public_titles_of_a_model_that_became_private(shop, shown):
    public.register(shop.Product)
    shop.Product.objects.create(name="Desk")
    watching.unregister("model:shop.product")
    public.register(shop.Product, private=True)
    worker.run(once=True)
    assert list(Title.objects.live().values_list("collection", flat=True)) == ["shop.product"]


def test_worker_withdraws_rows_whose_time_has_passed_and_rests_between_passes(
    shop, shown, monkeypatch
):
    now = [timezone.now()]
    public.register(shop.Article, where=lambda rows: rows.filter(published_at__gte=now[0]))
    shop.Article.objects.create(headline="News", published_at=now[0])
    running = worker.Worker(threading.Event())
    running.round()
    now[0] += timedelta(1)
    running.round()
    assert shown("news") == ["News"]
    monkeypatch.setattr(rolling, "REST_SECONDS", 0)
    running.round()
    assert shown("news") == []


def test_a_long_pass_makes_the_next_run_from_cron_wait(products, shown, monkeypatch):
    monkeypatch.setattr(rolling, "REST_FACTOR", 1e7)
    products.create(name="Desk")
    worker.run(once=True)
    run_sql("UPDATE shop_product SET in_stock = FALSE")
    worker.run(once=True)
    assert shown("desk") == ["Desk"]
    State.set(departures_due=timezone.now())
    worker.run(once=True)
    assert shown("desk") == []
