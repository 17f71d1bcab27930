"""Tags, data, and the collections that a model's titles go to."""

from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.utils.translation import gettext_lazy

from autocomplete_app import mirror, public, testing
from autocomplete_app.models import Collection, Pair, Title


def seen(collection):
    return [found.title for found in public.suggest("map", scope=public.scope(collection))]


def by_brand(shop, **options):
    def brand(row):
        return row.brand and row.brand.name

    public.register(shop.Product, collection=brand, private=True, related=["brand"], **options)
    return [shop.Brand.objects.create(name=name) for name in ("acme", "zenith")]


def test_data_takes_djangos_values_and_follows_its_paths(shop):
    extras = {"on": lambda row: date(2030, 1, 2), "day": lambda row: gettext_lazy("Monday")}
    paths = {"price": "sales", "brand": "brand.name", "photo": "photo", "tags": "tags"}
    public.register(shop.Product, data=paths | extras)
    brand = shop.Brand.objects.create(name="Oakline")
    shop.Product.objects.create(name="Maple Desk", sales=Decimal("9.5"), brand=brand)
    brand.name = "Elmline"
    brand.save()
    assert public.suggest("map")[0].as_json()["data"] == {
        **{"price": "9.50", "brand": "Elmline", "photo": "", "tags": []},
        **{"on": "2030-01-02", "day": "Monday"},
    }
    assert public.sync(shop.Product).unchanged == 1


def test_what_does_not_fit_is_left_out_whole_and_logged(shop, caplog):
    tags = ["own  er", "x" * 101, "a|b", None, *range(60)]
    data = {"essay": "x" * 2040, "price": 3}
    public.register(shop.Product, tags=lambda row: tags, data=lambda row: data)
    shop.Product.objects.create(name="Maple Desk")
    title = Title.objects.get()
    assert set(title.tag_list) == {"own  er", *map(str, range(49))}
    assert title.data == {"price": 3}
    assert "cut to fit: tags, data" in caplog.text


def test_a_model_is_mirrored_once_for_each_collection(shop):
    def monday(row):
        return gettext_lazy("Monday")

    public.register(shop.Product, detail=monday)
    public.register(shop.Product, detail=monday, collection="de", language="de", tags="sku")
    desk = shop.Product.objects.create(name="Maple Desk", sku="A1")
    assert [found.detail for found in public.suggest("map")] == ["Monday"]
    assert [found.detail for found in public.suggest("map", collection="de", tag="A1")] == [
        "Montag"
    ]
    assert Title.objects.get(collection="de").source == "model:shop.product@de"
    assert Collection.objects.get(name="de").language == "de"
    desk.delete()
    call_command("autocomplete_sync", "shop.Product", "--prune", stdout=(output := StringIO()))
    assert output.getvalue().endswith("0 withdrawn, 2 deleted.\n")


def test_a_row_moves_with_its_tenant_into_a_private_collection(shop):
    acme, zenith = by_brand(shop)
    desk = shop.Product.objects.create(name="Maple Desk", brand=acme)
    assert (seen("acme"), seen("zenith"), seen("")) == (["Maple Desk"], [], [])
    Pair.objects.create(title=Title.objects.get(), text="bureau", text_hash=1, day=1, begun_at=1)
    desk.brand = zenith
    desk.save()
    assert not Pair.objects.exists()
    assert (seen("acme"), seen("zenith"), seen("")) == ([], ["Maple Desk"], [])
    assert dict(Collection.objects.values_list("name", "private")) == {"acme": True, "zenith": True}
    shop.Product.objects.update(brand=acme)
    testing.catch_up()
    assert (seen("acme"), seen("zenith")) == (["Maple Desk"], [])
    shop.Product.objects.all()._raw_delete("default")
    assert seen("acme") == []


@pytest.mark.parametrize(
    ("brand", "name", "cause"),
    [
        (None, "Maple Desk", "needs a collection"),
        ("two words", "Maple Desk", "letters from A to Z"),
        ("zenith", " ", "cannot be blank"),
        ("open", "Maple Desk", "'open' is public"),
    ],
)
def test_a_row_that_cannot_follow_its_tenant_is_shown_to_nobody(shop, brand, name, cause):
    Title.objects.create(title="Public Notice", collection="open")
    desk = shop.Product.objects.create(name="Maple Desk", brand=by_brand(shop)[0])
    desk.name, desk.brand = name, brand and shop.Brand.objects.create(name=brand)
    desk.save()
    assert [title.title for title in Title.objects.live()] == ["Public Notice"]
    assert cause in public.sync(shop.Product).failed[str(desk.pk)]
    assert not Collection.objects.get(name="open").private


def test_sync_leaves_nothing_public_of_a_model_that_became_private(shop):
    public.register(shop.Product)
    public.register(shop.Product, collection="staff")
    shop.Product.objects.create(name="Maple Desk")
    mirror.watching.unregister("model:shop.product")
    public.register(shop.Product, collection="staff", private=True)
    assert public.sync(shop.Product).withdrawn == 1
    assert (seen(""), seen("staff")) == ([], ["Maple Desk"])
    with pytest.raises(public.NoSuchCollection):
        public.suggest("map", collection="staff")


def test_admin_cannot_open_a_collection_of_a_private_model(shop, admin_client):
    shop.Product.objects.create(name="Maple Desk", brand=by_brand(shop)[0])
    Collection.objects.create(name="by-hand", private=True)
    for pk in Collection.objects.values_list("pk", flat=True):
        assert admin_client.post(f"/admin/autocomplete_app/collection/{pk}/change/").url
    assert [row.name for row in Collection.objects.filter(private=True)] == ["acme"]


def test_mistakes_are_named_without_a_query(shop, django_assert_num_queries):
    with django_assert_num_queries(0):
        public.register(shop.Brand, collection="staff", private=True)
        for options, cause in [
            ({"collection": "a b"}, "cannot name a collection"),
            ({"collection": "staff"}, "shop.Brand has the same collection"),
            ({"data": {"price": "prize"}}, "data='prize' names no attribute"),
        ]:
            with pytest.raises(ImproperlyConfigured, match=cause):
                public.register(shop.Product, **options)


def test_a_private_model_needs_no_collections_name(shop):
    public.register(shop.Product, private=True)
    shop.Product.objects.create(name="Maple Desk")
    assert (seen("shop.product"), seen("")) == (["Maple Desk"], [])
    assert Collection.objects.get().private


def test_a_model_does_not_bring_back_a_private_collection_as_a_public_one(shop):
    Collection.objects.create(name="staff", private=True).delete()
    public.register(shop.Product, collection="staff")
    public.register(shop.Product, collection="shop")
    public.register(shop.Brand, collection=lambda brand: brand.name)
    shop.Product.objects.create(name="Maple Desk"), shop.Brand.objects.create(name="maple")
    assert [row.name for row in Collection.objects.all()] == ["shop"]
    for model in (shop.Product, shop.Brand):
        assert "private=True or private=False" in str(public.sync(model).failed)
    public.register(shop.Brand, collection=lambda brand: brand.name, private=False)
    assert public.sync(shop.Brand).added == 1
