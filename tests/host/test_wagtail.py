"""The recipe in docs/recipes.md, in a site that `wagtail start` made."""

import os
import subprocess
import sys

from tests.host.conftest import documented_files
from tests.servers import Redis

EDITING = """
import gc
from django.core.management import call_command
from wagtail.documents.models import Document
from wagtail.models import Page, PageViewRestriction
from home.models import HomePage
from autocomplete_app import public
from autocomplete_app.mirror import deferred

def add(parent, title):
    return Page.objects.get(pk=parent.pk).add_child(instance=HomePage(title=title))

def shown():
    return sorted(found.url for found in public.suggest("report", limit=20))

gc.disable()  # Or it would walk the migrations' many copies of each model again and again.
call_command("migrate", verbosity=0)
call_command("autocomplete_sync")
home = Page.objects.get(depth=2)
board, news = add(home, "Board"), add(home, "News")
add(add(board, "Minutes"), "Secret Report")
yearly = add(news, "Yearly Report")
add(yearly, "Draft Report")
news_pages = ["/news/yearly-report/", "/news/yearly-report/draft-report/"]
assert shown() == ["/board/minutes/secret-report/", *news_pages], shown()

private = PageViewRestriction.objects.create(page=board, restriction_type="login")
assert shown() == news_pages, shown()
Page.objects.get(pk=yearly.pk).move(Page.objects.get(pk=board.pk), "last-child")
assert shown() == [], shown()
private.delete()
assert len(shown()) == 3 and all(url.startswith("/board/") for url in shown()), shown()

board = HomePage.objects.get(pk=board.pk)
board.slug = "council"
board.save_revision().publish()
assert len(shown()) == 3 and all(url.startswith("/council/") for url in shown()), shown()
HomePage.objects.get(pk=yearly.pk).unpublish()
assert len(shown()) == 2, shown()
board.delete()
assert shown() == [], shown()

# A document's tags are django-taggit's, and no ManyToManyField.
public.register(Document, title="title", url="title", tags="tags", related=["tags"])
memo = Document.objects.create(title="Memo")
memo.tags.add("red", "blue")
memo.tags.remove("red")
assert [len(public.suggest("memo", tag=tag)) for tag in ("red", "blue")] == [0, 1]
print("Followed.")
"""
SETTINGS = """
INSTALLED_APPS += ["autocomplete_app"]
CACHES = {{
    "default": {{"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}},
    "autocomplete": {{"BACKEND": "django_redis.cache.RedisCache", "LOCATION": "{url}"}},
}}
DATABASES["default"]["OPTIONS"] = {{
    "transaction_mode": "IMMEDIATE",
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF",
}}
"""


def test_it_migrates_an_empty_database_and_subtrees_follow_their_parents(tmp_path):
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}

    def python(*arguments):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, *arguments], **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    python("-m", "wagtail.bin.wagtail", "start", "mysite", ".")
    (tmp_path / "search/apps.py").write_text(dict(documented_files())["search/apps.py"])
    with Redis() as redis:
        with (tmp_path / "mysite/settings/base.py").open("a") as settings:
            settings.write(SETTINGS.format(url=redis.url))
        (tmp_path / "editing.py").write_text(EDITING)
        output = python("manage.py", "shell", "-v0", "-c", "import editing")
    assert "Followed." in output and "not mirrored" not in output and "rolling check" not in output
