"""A site's saves reach the suggestions, and never suffer for it."""

import threading
from contextlib import suppress

from django.db import OperationalError, connection, transaction
from django.db.models import F

from autocomplete_app import mirror, public
from autocomplete_app.engine import engine
from autocomplete_app.mirror import deferred, store
from autocomplete_app.models import Change, Pin, Title, Unmirrored


def test_saved_row_is_suggested_with_its_fields(shop, products, settings):
    settings.MEDIA_URL = "/media/"
    brand = shop.Brand.objects.create(name="Oakline")
    desk = products.create(name="Maple Desk", brand=brand, photo="desk.png", sales="12.50")
    [found] = public.suggest("map")
    assert (found.key, found.title, found.category) == (str(desk.pk), "Maple Desk", "Oakline")
    assert (found.url, found.image) == (f"/products/{desk.pk}/", "/media/desk.png")
    assert found.score == 12.5


def test_renamed_row_is_found_only_by_its_new_name(products, shown):
    desk = products.create(name="Maple Desk")
    desk.name = "Walnut Desk"
    desk.save()
    assert (shown("map"), shown("wal")) == ([], ["Walnut Desk"])
    assert Title.objects.starting_with(b"wal").count() == 1


def test_picks_pins_and_edits_survive_leaving_and_returning(products, shown):
    desk = products.create(name="Maple Desk")
    title = Title.objects.get()
    public.record_selection(title.pk)
    Pin.objects.create(text="office", title=title)
    Title.objects.update(aliases="Bureau")
    desk.in_stock = False
    desk.save()
    engine.refresh()  # Every process does, twice a second.
    assert shown("map") == shown("office") == []
    desk.in_stock, desk.name = True, "Maple Desk II"
    desk.save()
    public.sync(products.all())
    engine.refresh()
    assert shown("map") == shown("office") == shown("bureau") == ["Maple Desk II"]
    assert Title.objects.get(pk=title.pk).picks == 1


def test_hiding_survives_saves_backfills_leaving_and_returning(products, shown):
    desk = products.create(name="Maple Desk")
    Title.objects.update(hidden=True)
    for desk.in_stock, desk.name in [(True, "Maple A"), (False, "Maple B"), (True, "Maple C")]:
        desk.save()
        public.sync(products.all())
        assert shown("map") == []


def test_deleted_row_leaves_and_finds_its_picks_when_reloaded(products, shown):
    products.create(pk=7, name="Maple Desk")
    public.record_selection(Title.objects.get().pk)
    products.all().delete()
    assert shown("map") == []
    products.create(pk=7, name="Maple Desk")
    assert [found.score for found in public.suggest("map")] == [1]


def test_unchanged_row_queues_nothing(shop, products, django_assert_num_queries):
    desk = products.create(name="Maple Desk", sales="0.10", brand=shop.Brand.objects.create())
    queued = Change.objects.count()
    with django_assert_num_queries(4):  # The save, the row, its brand and its title.
        desk.save()
    assert (Change.objects.count(), Unmirrored.objects.count()) == (queued, 0)


def test_row_outside_the_queryset_never_becomes_a_title(products):
    products.create(name="Maple Desk", in_stock=False)
    assert not Title.objects.exists()


def test_rolled_back_save_is_not_mirrored(products, shown):
    with suppress(ZeroDivisionError), transaction.atomic():
        products.create(pk=50, name="Maple Desk")
        raise ZeroDivisionError
    products.create(name="Maple Chair")
    assert shown("map") == ["Maple Chair"]


def test_stored_values_count_not_those_of_the_instance(products):
    desk = products.create(name="Maple Desk", sales=1)
    desk.name, desk.sales = "Never saved", F("sales") + 1
    desk.save(update_fields=["sales"])
    assert Title.objects.values_list("title", "popularity").get() == ("Maple Desk", 2)


def test_proxies_and_children_are_mirrored(shop, products, shown):
    shop.Bargain.objects.create(name="Maple Bargain")
    book = shop.Book.objects.create(name="Maple Book")
    assert shown("map") == ["Maple Bargain", "Maple Book"]
    book.delete()
    assert shown("map") == ["Maple Bargain"]


def test_row_that_cannot_be_a_title_is_saved_and_logged(shop, shown, caplog):
    public.register(shop.Product, url="sku", popularity=lambda row: 1 / row.sales)
    with transaction.atomic():
        shop.Product.objects.create(name="Maple Script", sku="javascript:x", sales=1)
        shop.Product.objects.create(name="Maple Crash", sales=0)
        shop.Product.objects.create(name=" ", sales=1)
        shop.Product.objects.create(name="Maple Desk", sales=1)
    assert shop.Product.objects.count() == 4
    assert shown("map") == ["Maple Desk"]
    for cause in ("url: Enter an address", "DivisionByZero", "title: A title cannot be blank"):
        assert cause in caplog.text


def test_failed_write_is_left_to_the_worker(products, shown):
    def refuse_titles(execute, sql, *rest):
        if Title._meta.db_table in sql:
            raise OperationalError("locked")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_titles):
        products.create(name="Maple Desk")
    assert shown("map") == []
    assert mirror.chores() is False
    assert shown("map") == ["Maple Desk"]
    assert not Unmirrored.objects.exists()


def test_save_succeeds_when_none_of_our_tables_answers(products, caplog):
    def refuse_ours(execute, sql, *rest):
        if "autocomplete_app_" in sql:
            raise OperationalError("no such table")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_ours):
        products.create(name="Maple Desk")
    assert products.count() == 1
    assert "Run autocomplete_sync" in caplog.text


def test_large_transaction_is_left_to_the_worker(products):
    with transaction.atomic():
        for number in range(deferred.MAX_INLINE + 1):
            products.create(name=f"Desk {number}")
    assert not Title.objects.exists()
    mirror.chores()
    assert Title.objects.live().count() == deferred.MAX_INLINE + 1


def test_site_that_commits_by_hand_is_mirrored_by_the_worker(products, shown):
    transaction.set_autocommit(False)
    try:
        products.create(name="Maple Desk")
        transaction.commit()
    finally:
        transaction.set_autocommit(True)
    mirror.chores()
    assert shown("map") == ["Maple Desk"]


def test_slower_writer_does_not_leave_older_values(products, shown, monkeypatch):
    desk = products.create(name="Maple Desk")
    plan = store.plan

    def overtaken(source, rows):
        monkeypatch.setattr(store, "plan", plan)
        products.model(pk=desk.pk, name="Maple Newer").save()
        return plan(source, rows)

    monkeypatch.setattr(store, "plan", overtaken)
    desk.name = "Maple Older"
    desk.save()
    assert shown("map") == ["Maple Newer"]


if connection.vendor == "postgresql":  # SQLite has no row locks.

    def test_save_does_not_wait_for_a_locked_title(products, shown):
        desk = products.create(name="Maple Desk")
        locked, saved = threading.Event(), threading.Event()

        def hold_lock():
            with transaction.atomic():
                Title.objects.select_for_update().get()
                locked.set()
                saved.wait(30)
            connection.close()

        holder = threading.Thread(target=hold_lock)
        holder.start()
        locked.wait(30)
        desk.name = "Walnut Desk"
        desk.save()
        assert Unmirrored.objects.count() == 1
        saved.set()
        holder.join()
        mirror.chores()
        assert shown("wal") == ["Walnut Desk"]
