"""Every write through the ORM is mirrored as a save is."""

import pytest
from asgiref.sync import async_to_sync
from django.db import OperationalError, connection, transaction
from django.db.models import Count, F, Value, signals
from django.db.models.functions import Concat
from django.db.models.sql import UpdateQuery
from django.test.utils import CaptureQueriesContext

from autocomplete_app import mirror, public
from autocomplete_app.mirror import deferred, store
from autocomplete_app.models import Title, Unmirrored

MANY = deferred.MAX_INLINE + 1


@pytest.fixture(autouse=True)
def _no_failure_is_logged(caplog):
    yield
    assert "rolling check" not in " ".join(r.getMessage() for r in caplog.get_records("call"))


def live(*fields):
    return sorted(Title.objects.live().values_list(*fields or ["title"], flat=len(fields) < 2))


def renamed(rows):
    for row in (rows := list(rows)):
        row.name = "Elm"
    return rows


UPSERT = {"update_conflicts": True, "unique_fields": ["sku"], "update_fields": ["name"]}
WRITES = {
    "update": (lambda rows: rows.filter(name="Oak").update(name="Elm"), ["Ash", "Elm"]),
    "leaving": (lambda rows: rows.filter(in_stock=True).update(in_stock=False), []),
    "returning": (lambda rows: rows.update(in_stock=True), ["Ash", "Fir", "Oak"]),
    "not by id": (lambda rows: rows.exclude(pk=1).update(in_stock=False), ["Oak"]),
    "expression": (lambda rows: rows.update(name=Concat("name", Value("s"))), ["Ashs", "Oaks"]),
    "join": (lambda rows: rows.filter(brand__name="Acme").update(name="Elm"), ["Ash", "Elm"]),
    "subquery": (
        lambda rows: rows.filter(pk__in=rows.filter(sku="a")).update(name="Elm"),
        ["Ash", "Elm"],
    ),
    "aggregate": (
        lambda rows: rows.annotate(n=Count("offer")).filter(n=0).update(name="Elm"),
        ["Elm", "Oak"],
    ),
    "locking": (lambda rows: rows.select_for_update().update(name="Elm"), ["Elm", "Elm"]),
    "async": (lambda rows: async_to_sync(rows.all().aupdate)(name="Elm"), ["Elm", "Elm"]),
    "nothing": (lambda rows: rows.none().update(name="Elm"), ["Ash", "Oak"]),
    "new id": (lambda rows: rows.filter(sku="b").update(id=9, name="Elm"), ["Elm", "Oak"]),
    "next id": (lambda rows: rows.filter(sku="b").update(id=F("id") + 9), ["Ash", "Oak"]),
    "new sku": (lambda rows: rows.filter(sku="b").update(sku="z", name="Elm"), ["Elm", "Oak"]),
    "bulk_update": (lambda rows: rows.bulk_update(renamed(rows.all()), ["name"]), ["Elm", "Elm"]),
    "on_delete": (
        lambda rows: UpdateQuery(rows.model).update_batch([1], {"name": "Elm"}, "default"),
        ["Ash", "Elm"],
    ),
    "bulk_create": (
        lambda rows: rows.bulk_create(rows.model(name=n, sku=n) for n in ("Elm", "Yew")),
        ["Ash", "Elm", "Oak", "Yew"],
    ),
    "ignore_conflicts": (
        lambda rows: rows.bulk_create(
            [rows.model(name="Elm", sku=sku) for sku in "az"], ignore_conflicts=True
        ),
        ["Ash", "Elm", "Oak"],
    ),
    "update_conflicts": (
        lambda rows: rows.bulk_create([rows.model(pk=50, name="Elm", sku="a")], **UPSERT),
        ["Ash", "Elm"],
    ),
    "delete": (lambda rows: rows.filter(name="Oak").delete(), ["Ash"]),
}


@pytest.mark.parametrize("key", ["pk", "sku"])
@pytest.mark.parametrize("name", WRITES)
def test_a_write_that_sends_no_signal_is_mirrored(shop, name, key):
    rows, (write, expected) = shop.Product.objects, WRITES[name]
    public.register(rows.filter(in_stock=True), key=key)
    oak = rows.create(name="Oak", sku="a", brand=shop.Brand.objects.create(name="Acme"))
    rows.create(name="Ash", sku="b"), rows.create(name="Fir", sku="c", in_stock=False)
    shop.Offer.objects.create(product=oak)
    write(rows)
    assert live() == expected and not Unmirrored.objects.exists()


def test_bulk_writes_reach_children_uuids_relations_and_links(shop):
    public.register(shop.Book, detail="brand.name", tags="tags", related=["tags"])
    public.register(shop.Article)
    public.register(shop.Tag, detail=lambda tag: tag.product_set.count(), related=["product"])
    shop.Article.objects.bulk_create([shop.Article(headline="News")])
    book = shop.Book.objects.create(name="Atlas", brand=shop.Brand.objects.create(name="Acme"))
    red, links = shop.Tag.objects.create(name="red"), shop.Product.tags.through.objects
    links.bulk_create([links.model(product=book, tag=red)])
    shop.Book.objects.update(name="Maps"), shop.Brand.objects.update(name="Zenith")
    shop.Tag.objects.update(name="blue")
    expected = [("Maps", "Zenith", "blue"), ("News", "", ""), ("blue", "1", "")]
    assert live("title", "detail", "tags") == expected
    links.all().delete(), shop.Brand.objects.all().delete()
    assert live("title", "detail", "tags") == [("Maps", "", ""), expected[1], ("blue", "0", "")]


@pytest.fixture
def tenants(shop):
    public.register(shop.Product, collection=lambda row: f"team-{row.brand_id}", private=True)
    return [shop.Brand.objects.create(pk=pk) for pk in (1, 2)]


def finds(team):
    return len(public.suggest("plan", limit=20, scope=public.scope(f"team-{team.pk}")))


@pytest.mark.parametrize("route", ["add", "set", "update"])
def test_only_the_new_tenant_finds_a_row_that_moved(shop, tenants, route):
    old, new = tenants
    plan = old.product_set.create(name="Plan")
    assert (finds(old), finds(new)) == (1, 0)
    if route == "update":
        old.product_set.update(brand=new)
    else:
        new.product_set.add(plan) if route == "add" else new.product_set.set([plan])
    assert (finds(old), finds(new)) == (0, 1)


def test_rows_that_wait_for_the_worker_are_withheld_only_if_their_owner_changed(shop, tenants):
    old, new = tenants
    shop.Product.objects.bulk_create(shop.Product(name="Plan", brand=old) for _ in range(MANY))
    mirror.chores()
    shop.Product.objects.update(sales=1)
    assert finds(old) == 20
    shop.Product.objects.update(brand=new)
    assert (finds(old), finds(new)) == (0, 0)
    mirror.chores()
    assert (finds(old), finds(new)) == (0, 20) and Title.objects.live().count() == MANY


def test_rows_that_lost_a_tag_or_left_are_withheld_however_many(shop):
    rows = shop.Product.objects
    public.register(rows.filter(in_stock=True))
    public.register(shop.Product, private=True, tags="name")
    rows.bulk_create(shop.Product(name="Plan") for _ in range(MANY))
    mirror.chores()
    assert len(live()) == 2 * MANY
    rows.update(in_stock=False, name="Other")
    assert live() == []


def test_a_move_that_cannot_be_written_withholds_the_title(tenants, monkeypatch):
    def refuse(*args, **kwargs):
        raise OperationalError("locked")

    old, new = tenants
    plan = old.product_set.create(name="Plan")
    with monkeypatch.context() as patch:
        patch.setattr(store, "apply", refuse)
        new.product_set.add(plan)
    assert (finds(old), finds(new)) == (0, 0)
    mirror.chores()
    assert (finds(old), finds(new)) == (0, 1)


def test_a_rolled_back_update_changes_nothing(products):
    products.create(name="Oak")
    with transaction.atomic():
        products.update(name="Elm")
        transaction.set_rollback(True)
    assert live() == ["Oak"]


def test_a_getter_may_write_to_its_own_model(shop):
    def counted(row):
        shop.Product.objects.filter(pk=row.pk).update(sales=1)
        return row.name

    public.register(shop.Product, title=counted)
    shop.Product.objects.create(name="Oak")
    assert live() == ["Oak"]


def test_dependents_follow_bulk_writes_and_deletions(shop):
    def by_tag(tag):
        return tag.product_set.all()

    public.register(shop.Product, tags="tags", dependents={shop.Tag: by_tag})
    oak = shop.Product.objects.create(name="Oak")
    oak.tags.add(shop.Tag.objects.create(name="red"))
    shop.Tag.objects.update(name="blue")
    assert live("tags") == ["blue"]
    shop.Tag.objects.bulk_create(shop.Tag(name="other") for _ in range(MANY))
    shop.Tag.objects.filter(name__in=["blue", "other"]).update(name="green")
    assert live("tags") == ["green"]
    shop.Tag.objects.all().delete()
    assert live("tags") == [""]


def test_the_rows_that_a_dependent_leaves_are_mirrored_too(shop):
    rows, link = shop.Product.objects, shop.Product.tags.through
    public.register(
        shop.Product,
        tags=lambda row: [*map(str, row.offer_set.all()), *map(str, row.tags.all())],
        dependents=dict.fromkeys([shop.Offer, link], lambda one: rows.filter(pk=one.product_id)),
    )
    oak, elm = (rows.create(name=name) for name in ("Oak", "Elm"))
    offer, red = oak.offer_set.create(pk=1), oak.tags.create(name="red")
    assert live("title", "tags") == [("Elm", ""), ("Oak", "offer 1|red")]
    elm.offer_set.add(offer), oak.tags.remove(red)
    assert live("title", "tags") == [("Elm", "offer 1"), ("Oak", "")]


def test_a_row_is_read_after_the_receivers_of_its_save(shop):
    def add_offer(instance, **kwargs):
        shop.Offer.objects.create(pk=5, product=instance)

    public.register(shop.Product, detail=lambda row: str(row.offer_set.get()))
    signals.post_save.connect(add_offer, shop.Product)
    shop.Product.objects.create(name="Oak")
    signals.post_save.disconnect(add_offer, shop.Product)
    assert live("detail") == ["offer 5"]


def test_an_id_that_no_column_holds_leaves_nothing_for_the_worker(products):
    assert products.filter(pk=10**20).update(name="Elm") == 0
    assert not Unmirrored.objects.exists()


def test_a_counter_does_not_queue_all_of_many_dependents(shop):
    rows = shop.Product.objects
    public.register(shop.Product, dependents={shop.Product: lambda row: rows.all()})
    rows.bulk_create(shop.Product(name="Page") for _ in range(MANY))
    mirror.chores()
    shop.Product.objects.filter(pk=rows.first().pk).update(children=F("children") + 1)
    assert not Unmirrored.objects.exists()
    shop.Product.objects.filter(pk=rows.first().pk).update(children=5)
    assert Unmirrored.objects.count() == MANY


def test_a_model_that_is_not_watched_gets_no_further_query(shop, products):
    oak = products.create(name="Oak")
    with CaptureQueriesContext(connection) as queries:
        shop.Offer.objects.create(product=oak), shop.Offer.objects.update(product=oak)
    assert len(queries) == 2
