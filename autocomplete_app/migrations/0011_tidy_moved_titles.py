"""Note where each source has gone, and part moved titles from their old collections' visitors."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Subquery

from autocomplete_app.models.pairs import hash_text
from autocomplete_app.text.folding import sort_key


def _rows(apps: Any, schema_editor: Any, name: str) -> Any:
    model = apps.get_model("autocomplete_app", name)
    return model._default_manager.using(schema_editor.connection.alias)


def note_sources(apps: Any, schema_editor: Any) -> None:
    titles = _rows(apps, schema_editor, "Title").filter(source__startswith="import:")
    places = set(titles.values_list("source", "collection").distinct())
    names = _rows(apps, schema_editor, "ImportSource").values_list("name", flat=True)
    places |= {tuple(name.split("\t")) for name in names if "\t" in name}
    noted = _rows(apps, schema_editor, "SourceCollection")
    rows = [noted.model(source=source, collection=name) for source, name in places]
    noted.bulk_create(rows, ignore_conflicts=True)


def tidy(apps: Any, schema_editor: Any) -> None:
    names = list(_rows(apps, schema_editor, "Collection").values_list("name", flat=True))
    if not names:
        return
    for pair in _rows(apps, schema_editor, "Pair").filter(text__gt="").select_related("title"):
        # One that fits no collection was hashed with an earlier secret key, and stays.
        is_home = hash_text(pair.title.collection, pair.text) == pair.text_hash
        if not is_home and any(hash_text(n, pair.text) == pair.text_hash for n in ["", *names]):
            pair.delete()

    links = _rows(apps, schema_editor, "Search_aliased")
    for link in links.exclude(search__collection=F("title__collection")):
        title, key = link.title, sort_key(link.search.text.replace("|", " "))
        title.aliases = "|".join(one for one in title.aliases.split("|") if sort_key(one) != key)
        title.save(update_fields=["aliases"])
        _rows(apps, schema_editor, "Change").create(title_id=title.pk)
        link.delete()

    title = _rows(apps, schema_editor, "Title").filter(pk=OuterRef("title_id"))
    has_moved = Exists(title.exclude(collection=OuterRef("collection")))
    days = _rows(apps, schema_editor, "TitleDay").filter(has_moved)
    days.update(collection=Subquery(title.values("collection")))


class Migration(migrations.Migration):
    dependencies = [("autocomplete_app", "0010_remember_collections")]
    operations = [
        migrations.RunPython(note_sources, migrations.RunPython.noop),
        migrations.RunPython(tidy, migrations.RunPython.noop),
    ]
