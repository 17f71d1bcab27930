"""A site on MySQL is refused whole, and works with the app's tables in a second database."""

import os
import subprocess
import sys

import pymysql
import pytest

from tests.servers import MariaDb, Postgres, Redis

SETTINGS = """
import pymysql
pymysql.install_as_MySQLdb()
INSTALLED_APPS += ["autocomplete_app", "shop"]
ALLOWED_HOSTS = ["testserver"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES = {{"default": {{
    "ENGINE": "django.db.backends.mysql", "NAME": "site", "HOST": "127.0.0.1", "PORT": {port},
}}}}
CACHES = {{
    "default": {{"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}},
    "autocomplete": {{"BACKEND": "django_redis.cache.RedisCache", "LOCATION": "{redis}"}},
}}
"""
MODELS = """
from django.db import models
from autocomplete_app import public

class Product(models.Model):
    name = models.CharField(max_length=100)
    sku = models.CharField(max_length=9, unique=True)

public.register(Product, title="name")
"""
USE = """
import re
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.test import Client
from autocomplete_app import public
from autocomplete_app.forms import AutocompleteField
from autocomplete_app.models import ApiToken, BlockRule
from shop.models import Product

def shown():
    return sorted(row.title for row in public.suggest("desk"))

def products(**names):
    return [Product(sku=sku, name=name) for sku, name in names.items()]

Product.objects.bulk_create(products(a="Oak Desk", b="Elm Desk"))
Product.objects.bulk_create(products(b="Ash Desk"), update_conflicts=True, update_fields=["name"])
Product.objects.filter(sku="a").update(name="Fir Desk")
assert shown() == ["Ash Desk", "Fir Desk"], shown()

owner, client = User.objects.create_superuser("owner"), Client()
ann = User.objects.create_user("ann", is_staff=True)
ann.groups.add(Group.objects.get(name="Moderators"))
client.force_login(owner)
scope = AutocompleteField(Product.objects.filter(sku="a")).lookup().sign()
rows = client.get("/field/api/v1/suggestions/", {"q": "desk", "scope": scope}).json()["suggestions"]
assert [row["title"] for row in rows] == ["Fir Desk"], rows

ADMIN = "/admin/autocomplete_app/"
issued = client.post(f"{ADMIN}apitoken/add/", {"name": "feed", "user": ann.pk})
api = Client(headers={"Authorization": "Bearer " + re.search("[0-9a-f]{64}", issued.text)[0]})
rule = api.post("/api/v1/block-rules/", {"term": "ash"}, "application/json").json()
assert rule["author"] == "ann" and shown() == ["Fir Desk"], rule
assert api.get("/api/v1/block-rules/").json()["results"] == [rule]
added = client.post(f"{ADMIN}blockrule/add/", {"term": "heck", "reason": "other", "enabled": "on"})
assert added.status_code == 302 and BlockRule.objects.get(term="heck").author == owner

names = [m._meta.model_name for m in admin.site._registry if "autocomplete" in m._meta.label]
pages = [f"{name}/{query}" for name in names for query in ("", "?q=a", "?o=2", "?o=7")]
pages += [f"blockrule/{rule['id']}/{page}/" for page in ("change", "delete", "history")]
pages += [f"apitoken/{ApiToken.objects.get().pk}/{page}/" for page in ("change", "delete")]
for page in ["", *pages]:
    assert client.get(ADMIN + page, follow=True).status_code == 200, page
assert all(">ann<" in client.get(f"{ADMIN}{name}/").text for name in ("blockrule", "apitoken"))

assert client.get(f"/admin/auth/user/{ann.pk}/delete/").status_code == 200
assert client.post(f"/admin/auth/user/{ann.pk}/delete/", {"post": "yes"}).status_code == 302
assert not ApiToken.objects.exists() and BlockRule.objects.get(term="ash").author_id is None
assert api.get("/api/v1/block-rules/").status_code == 401
print("Works.")
"""


class Host:
    def __init__(self, folder, mysql, redis):
        self.folder, self.port = folder, mysql.port
        self.python("-m", "django", "startproject", "mysite", ".")
        self.add("mysite/settings.py", SETTINGS.format(port=mysql.port, redis=redis.url))
        self.add("mysite/urls.py", "from django.urls import include\n")
        self.add("mysite/urls.py", 'urlpatterns += [path("", include("autocomplete_app.urls"))]')
        self.add("shop/migrations/__init__.py", "")
        self.add("shop/models.py", MODELS)
        self.add("use.py", USE)

    def add(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text)

    def python(self, *arguments, status=0):
        environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, *arguments], **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def tables(self):
        with pymysql.connect(host="127.0.0.1", port=self.port, database="site") as connection:
            (cursor := connection.cursor()).execute("SHOW TABLES")
            return [name for (name,) in cursor]


@pytest.fixture
def host(tmp_path):
    with MariaDb() as mysql, Redis() as redis:
        yield Host(tmp_path, mysql, redis)


def test_migrate_refuses_before_any_change(host):
    for flags in ([], ["--skip-checks"]):
        assert "AutocompleteRouter" in host.python("manage.py", "migrate", *flags, status=1)
    assert host.tables() == []


@pytest.fixture(params=["sqlite", "postgresql"])
def second(request):
    if request.param == "sqlite":
        options = {"transaction_mode": "IMMEDIATE"}
        yield {"ENGINE": "django.db.backends.sqlite3", "NAME": "ours.db", "OPTIONS": options}
        return
    with Postgres() as server:
        address = {"HOST": "127.0.0.1", "PORT": server.port, "USER": "tests"}
        yield {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres", **address}


def test_our_tables_work_in_a_second_database(host, second):
    routers = ["autocomplete_app.routers.AutocompleteRouter"]
    host.add("mysite/settings.py", f"DATABASES['autocomplete'] = {second}\n")
    host.add("mysite/settings.py", f"DATABASE_ROUTERS = {routers}\n")
    for command in ("makemigrations shop", "migrate", "migrate --database autocomplete"):
        host.python("manage.py", *command.split())
    assert not [name for name in host.tables() if name.startswith("autocomplete")]
    output = host.python("manage.py", "shell", "-v0", "-c", "import use")
    assert "Works." in output and "Traceback" not in output, output
    host.python("manage.py", "autocomplete_worker", "--once")
    host.python("manage.py", "autocomplete_reindex", "--check")
