import re

from tests.servers import until


def test_site_passes_its_checks_and_has_no_migration_to_make(host):
    assert "no issues" in host.manage("check", "--fail-level", "WARNING")
    host.manage("makemigrations", "--check")


def test_sites_own_tests_need_no_redis(host):
    assert re.search(r"Ran 2 tests.*\bOK\b", host.tests_without_redis, re.DOTALL)


def test_sites_own_tests_leave_its_index_alone(host):
    host.manage("test")
    host.manage("autocomplete_reindex", "--check")
    assert host.suggest("test") == []


def test_tag_and_pages_work_under_the_prefix_without_a_login(host):
    page = host.call("GET", "/shop/").text
    assert 'data-autocomplete="/find/"' in page
    linked = re.findall(r'(?:src|href|action)="(/[^"]*)"', page)
    assert len(linked) >= 3
    for path in [*linked, "/find/", "/find/opensearch.xml", "/find/health/", "/find/api/v1/docs/"]:
        assert host.call("GET", path).status_code == 200, path
    schema = host.call("GET", "/find/api/v1/schema/").json()
    assert (schema["servers"], schema["info"]["title"]) == ([{"url": "/find"}], "Autocomplete API")


def test_products_are_mirrored_picked_and_withdrawn(host):
    host.shell(
        "Product.objects.create(name='Maple Desk', units_sold=1);"
        "Product.objects.bulk_create([Product(name='Walnut Desk')])"
    )
    # Only the index finds a later word.
    until(lambda: host.suggest("desk") == ["Maple Desk"])
    assert "shop.Product: 1 added" in host.manage("autocomplete_sync")
    until(lambda: host.suggest("desk") == ["Maple Desk", "Walnut Desk"])
    [walnut] = host.call("GET", "/find/api/v1/suggestions/?q=walnut").json()["suggestions"]
    assert walnut["url"] == f"/products/{walnut['key']}/"
    picked = host.call("POST", "/find/api/v1/selections/", json={"id": walnut["id"]})
    assert picked.status_code == 204
    until(lambda: host.suggest("desk") == ["Walnut Desk", "Maple Desk"])
    host.shell("p = Product.objects.get(name='Walnut Desk'); p.in_stock = False; p.save()")
    until(lambda: host.suggest("desk") == ["Maple Desk"])


def test_save_outlasts_a_frozen_redis_and_the_worker_catches_up(host):
    host.redis.freeze()
    try:
        host.shell("Product.objects.create(name='Birch Shelf')")
    finally:
        host.redis.thaw()
    host.manage("autocomplete_worker", "--once")
    until(lambda: host.suggest("shelf") == ["Birch Shelf"])


def test_sites_own_view_records_a_search(host):
    for query in ("garden hose", "garden hose", "x" * 300):
        assert host.call("GET", "/shop/", params={"q": query}).status_code == 200
    searches = host.shell("print(list(Search.objects.values_list('text', 'count', 'found')))")
    assert searches.strip() == "[('garden hose', 1, False)]"


def test_token_api_uses_the_sites_users_but_not_its_drf_defaults(host):
    token = host.manage("autocomplete_token", "ann@example.com").strip()
    options = {"headers": {"Authorization": f"Bearer {token}"}}
    rules, titles = "/find/api/v1/block-rules/", "/find/api/v1/titles/"
    assert host.call("GET", titles).status_code == 401
    assert list(host.call("POST", rules, json={}, **options).json()) == ["term"]
    for term in ("heck", "darn"):
        rule = {"term": term, "expires_at": "2040-01-01T00:00:00Z"}
        answer = host.call("POST", rules, json=rule, **options).json()
        assert answer.items() >= {**rule, "author": "ann@example.com"}.items()
    assert len(host.call("GET", rules, **options).json()["results"]) == 2

    host.shell("Product.objects.create(pk=900, name='Pine Bed')")
    [bed] = host.call("GET", f"{titles}?key=900", **options).json()["results"]
    for method, body, status in [
        ("PATCH", {"title": "Oak Bed"}, 400),
        ("PATCH", {"aliases": ["Cot"]}, 200),
        ("DELETE", None, 409),
    ]:
        assert (
            host.call(method, f"{titles}{bed['id']}/", json=body, **options).status_code == status
        )


def test_every_admin_list_opens_for_the_sites_user_model(host):
    statuses = host.shell(
        "from django.contrib import admin; from django.test import Client\n"
        "client = Client(SERVER_NAME='localhost'); client.force_login(Person.objects.get())\n"
        "names = [m._meta.model_name for m in admin.site._registry if 'autoc' in m._meta.label]\n"
        "pages = ['', 'apitoken/add/', 'blockrule/add/', *(f'{name}/?q=a' for name in names)]\n"
        "print({client.get('/admin/autocomplete_app/' + page).status_code for page in pages})"
    )
    assert statuses.strip() == "{200}"
