"""The form fields, as a browser without JavaScript uses them, and their routes."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django import forms
from django.core.exceptions import ImproperlyConfigured
from django.db.models import F
from django.db.models.functions import Lower
from django.http import QueryDict
from django.utils.functional import SimpleLazyObject

from autocomplete_app import public
from autocomplete_app.forms import AutocompleteField, AutocompleteMultipleField, lookup
from autocomplete_app.models import BlockRule, Collection, FieldLookup, Title


def form_with(field, data=None, **options):
    form = type("OneField", (forms.Form,), {"row": field})
    return form(None if data is None else QueryDict(data), **options)


def codes(form):
    return [error.code for error in form.errors.as_data().get("row", [])]


def scope_of(field):
    return unescape(re.search(r'data-scope="(.*?)"', str(form_with(field)))[1])


def ask(client, scope, text):
    return client.get("/field/api/v1/suggestions/", {"q": text, "scope": scope})


def listed(client, field, text):
    rows = ask(client, scope_of(field), text).json()["suggestions"]
    return {row["title"]: row["value"] for row in rows}


def pick(client, scope, title):
    body = {"id": Title.objects.get(title=title).pk, "scope": scope}
    return client.post("/field/api/v1/selections/", body, "application/json").status_code


@pytest.fixture
def stock(shop):
    """The products in stock. Keys are not ids, and a brand has the key of a product."""
    public.register(shop.Product, key="sku", tags=lambda row: ["in-stock"] * row.in_stock)
    public.register(shop.Brand)
    shop.Brand.objects.create(pk=7, name="Oakline")
    for pk, name in enumerate(["Oak Desk", "Oak Desk Lamp", "Elm <b>Stool", "Oak Bed"], 1):
        shop.Product.objects.create(pk=pk, sku=6 + pk, name=name, in_stock=pk < 4)
    return shop.Product.objects.filter(in_stock=True)


def test_only_a_value_in_the_queryset_is_accepted_and_labelled(stock):
    field = AutocompleteField(stock)
    first = str(form_with(field, initial={"row": 3}))
    assert 'name="row_text" value="Elm &lt;b&gt;Stool"' in first and "Oak" not in first
    for data in ("row=3", "row=3&row_text=Any+label&row_label=Any++label"):
        form = form_with(field, data, initial={"row": 3})
        assert form.is_valid() and form.cleaned_data["row"].pk == 3 and not form.has_changed()
    for value in ("4", "99", "x", "%00", "9" * 30):
        for each in (field, AutocompleteMultipleField(stock)):
            form = form_with(each, f"row={value}")
            assert codes(form) and "Oak Bed" not in str(form)
    assert codes(form_with(field, "row=3&row_text=&row_label=Elm")) == ["required"]
    locked = form_with(AutocompleteField(stock, disabled=True), "row_text=oak", initial={"row": 3})
    assert locked.is_valid() and not locked.has_changed()


def test_typed_text_must_name_one_row_or_the_user_chooses(stock, shop):
    def typed(text, more=""):
        return form_with(AutocompleteField(stock), f"row=3&row_label=Elm&row_text={text}{more}")

    form = typed("oak+DESK")
    assert form.is_valid() and form.cleaned_data["row"].pk == 1
    assert 'name="row_label" value="Oak Desk"' in str(form)
    form = typed("oak")
    assert codes(form) == ["ambiguous"] and 'name="row_text" value="oak"' in str(form)
    assert re.findall(r'name="row_offer" value="(\d+)"', str(form)) == ["1", "2"]
    form = typed("oak", "&row_offer=2")
    assert form.is_valid() and form.cleaned_data["row"].pk == 2
    assert codes(typed("oak", "&row_offer=4")) == ["ambiguous"]
    BlockRule.objects.create(term="lamp")
    for text in ("bed", "oakline", "lamp", "%00"):
        assert codes(typed(text)) == ["no_match"], text
    assert typed("x" * 201).errors == {"row": ["Type at most 200 characters."]}
    shop.Product.objects.create(pk=5, sku="twin", name="Oak Desk")
    assert codes(typed("oak+desk")) == ["ambiguous"]


def test_several_rows_are_kept_while_one_text_is_asked_about(stock):
    field = AutocompleteMultipleField(stock)
    form = form_with(field, "row=3&row_text=oak+desk%3B+lam")
    assert codes(form) == ["ambiguous"] and 'name="row_text" value="lam"' in str(form)
    assert set(re.findall(r'name="row" value="(\d+)" checked', str(form))) == {"1", "3"}
    form = form_with(field, "row=1&row=3&row_text=lam&row_offer=2")
    assert form.is_valid() and {row.pk for row in form.cleaned_data["row"]} == {1, 2, 3}
    assert codes(form_with(field, "row_text=%3B")) == ["required"]
    assert codes(form_with(field, "row_text=" + "%3B".join("abcdefghijk"))) == ["too_many"]


def test_a_model_formset_saves_typed_rows_and_skips_untouched_ones(stock, shop):
    classes = {"product": AutocompleteField}
    offers = forms.modelformset_factory(shop.Offer, fields=["product"], field_classes=classes)
    blank = "form-1-product=&form-1-product_text=&form-1-product_label="
    data = f"form-TOTAL_FORMS=2&form-INITIAL_FORMS=0&form-0-product_text=oak+bed&{blank}"
    assert [offer.product_id for offer in offers(QueryDict(data)).save()] == [4]


def test_the_list_has_only_the_models_rows_with_their_form_values(stock, shop, client):
    field = AutocompleteField(stock, tags=["in-stock"])
    assert listed(client, field, "oak") == {"Oak Desk": "1", "Oak Desk Lamp": "2"}
    by_sku = AutocompleteField(shop.Bargain.objects.all(), to_field_name="sku")
    assert listed(client, by_sku, "bed") == {"Oak Bed": "10"}
    assert listed(client, AutocompleteField(shop.Book.objects.all()), "oak") == {}
    scope = scope_of(field)
    assert [pick(client, scope, title) for title in ("Oak Desk Lamp", "Oakline")] == [204, 404]
    assert Title.objects.get(title="Oak Desk Lamp").picks == pytest.approx(1)
    assert ask(client, scope, "x" * 201).status_code == 400


def test_a_private_model_opens_only_to_a_fresh_field(shop, client, monkeypatch):
    public.register(shop.Product, collection="staff", private=True, tags="sku")
    public.register(shop.Brand, collection="staff", private=True)
    shop.Brand.objects.create(name="Oakline")
    for pk, name in enumerate(["Oak Desk", "Oak Bed"], 1):
        shop.Product.objects.create(pk=pk, sku=f"S{pk}", name=name)
    everything = AutocompleteField(shop.Product.objects.all())
    assert listed(client, everything, "oak") == {"Oak Bed": "2", "Oak Desk": "1"}
    field = AutocompleteField(shop.Product.objects.filter(pk=1))
    assert listed(client, field, "oak") == {"Oak Desk": "1"}
    scope = scope_of(field)
    assert [pick(client, scope, title) for title in ("Oak Desk", "Oak Bed")] == [204, 404]
    assert ask(client, scope, "oak")["Cache-Control"] == "private, no-store"
    assert client.get("/api/v1/suggestions/", {"q": "oak", "scope": scope}).status_code == 403
    lookup_part, _, signature = scope.split(":")
    for other in ("", public.scope("staff"), f"{lookup_part}:{signature}", scope[:-1]):
        assert ask(client, other, "oak").status_code == 403
    monkeypatch.setattr(lookup, "PRIVATE_SECONDS", -1)
    assert ask(client, scope, "oak").json() == {"scope": ["This scope has expired."]}
    assert pick(client, scope, "Oak Desk") == 403


@pytest.fixture
def patients(shop):
    """Two doctors, with a patient each."""
    public.register(shop.Product, private=True)
    doctors = [shop.Brand.objects.create(name=name) for name in ("Quinn", "Rivers")]
    for doctor, name in zip(doctors, ("Ann Smith", "Bob Smith"), strict=True):
        doctor.product_set.create(name=name)
    return doctors


def test_the_list_holds_only_the_querysets_rows_as_they_are_now(shop, patients, client):
    rows, (mine, other) = shop.Product.objects, patients
    for queryset in (
        rows.filter(brand=mine),
        mine.product_set.all(),
        rows.filter(name__in={"Ann Smith": 1}.keys(), brand__in={1: mine}.values()),
        rows.filter(brand=mine).exclude(pk__in=shop.Product.tags.through.objects.values("product")),
        rows.filter(brand__in=shop.Brand.objects.filter(name="Quinn")).select_related("brand"),
        rows.annotate(doctor=Lower("brand__name")).filter(doctor="quinn").order_by("doctor"),
    ):
        assert list(listed(client, AutocompleteField(queryset), "smith")) == ["Ann Smith"]
        assert list(listed(client, AutocompleteMultipleField(queryset), "")) == ["Ann Smith"]
    assert listed(client, AutocompleteField(rows.none()), "smith") == {}
    scope = scope_of(AutocompleteField(mine.product_set.all()))
    assert "bob" not in ask(client, scope, "boob smith").text.replace("boob", "").lower()
    assert [pick(client, scope, title) for title in ("Ann Smith", "Bob Smith")] == [204, 404]
    rows.update(brand=other)
    assert ask(client, scope, "smith").json()["suggestions"] == []


def test_only_the_key_of_a_row_in_a_condition_is_stored(shop, patients, client):
    doctor = SimpleLazyObject(lambda: patients[0])  # As `request.user` is.
    doctor.is_verified = lambda: True
    field = AutocompleteField(shop.Product.objects.filter(brand=doctor))
    assert list(listed(client, field, "smith")) == ["Ann Smith"]
    assert b"Quinn" not in bytes(FieldLookup.objects.get().content)


def test_a_disabled_field_opens_nothing(shop, patients):
    field = AutocompleteField(shop.Product.objects.all(), disabled=True)
    page = str(form_with(field, "row_text=smith", initial={"row": shop.Product.objects.first()}))
    assert "Ann Smith" in page and "Bob" not in page and "data-scope" not in page
    assert not FieldLookup.objects.exists()


def test_conditions_stay_on_the_server_once_each_and_while_they_are_used(shop, patients, client):
    def scope(name):
        return scope_of(AutocompleteField(shop.Product.objects.filter(brand__name=name)))

    def age(**time):
        FieldLookup.objects.update(used_at=F("used_at") - timedelta(**time))

    used, idle = scope("Quinn"), scope("Rivers")
    assert re.fullmatch(r"[0-9a-f]{64}:\w+:[\w-]+", used)
    assert scope("Quinn")[:64] == used[:64] and FieldLookup.objects.count() == 2
    age(hours=20), ask(client, used, "a"), age(hours=20), scope("Other")
    assert [ask(client, one, "a").status_code for one in (used, idle)] == [200, 403]
    FieldLookup.objects.update(content=FieldLookup.objects.exclude(pk=used[:64]).get().content)
    assert ask(client, used, "a").status_code == 403


def test_behind_a_login_a_public_models_field_expires_too(stock, client, settings, monkeypatch):
    scope = scope_of(AutocompleteField(stock))
    monkeypatch.setattr(lookup, "PRIVATE_SECONDS", -1)
    assert ask(client, scope, "oak").status_code == 200
    settings.AUTOCOMPLETE_PUBLIC = False
    assert ask(client, scope, "oak").status_code == 403


def test_a_public_field_does_not_open_a_collection_that_was_closed(shop, client):
    public.register(shop.Product, collection="shop")
    shop.Product.objects.create(name="Oak Desk")
    field = AutocompleteField(shop.Product.objects.all())
    Collection.objects.update(private=True)
    assert ask(client, scope_of(field), "oak").status_code == 404
    assert codes(form_with(field, "row_text=oak+desk")) == ["unavailable"]


def test_a_field_that_cannot_know_its_collection_says_so(shop):
    public.register(shop.Product, collection="de")
    public.register(shop.Brand, collection=lambda brand: brand.name)
    for model, collection, cause in [
        (shop.Tag, None, "it is not registered"),
        (shop.Product, "fr", "not registered for the collection 'fr'"),
        (shop.Brand, None, "several collections"),
    ]:
        with pytest.raises(ImproperlyConfigured, match=cause):
            scope_of(AutocompleteField(model.objects.all(), collection=collection))
