from typing import Any

from django.db import migrations, models

import autocomplete_app.models.validators
from autocomplete_app.text.folding import sort_key

SHIPPED = ["doctor, dr", "saint, st", "mister, mr", "mount, mt", "versus, vs", "grey, gray"]


def share_synonyms(apps: Any, schema_editor: Any) -> None:
    """Those that a moderator has edited stay in the default collection alone."""
    rows = apps.get_model("autocomplete_app", "Synonym").objects
    unchanged = rows.using(schema_editor.connection.alias).filter(collection="", finds="")
    unchanged.filter(words__in=SHIPPED).update(language="en")


def refold_fractions(apps: Any, schema_editor: Any) -> None:
    """Folding now parts "1½" into 1, 1 and 2."""
    titles = apps.get_model("autocomplete_app", "Title")._base_manager
    titles = titles.using(schema_editor.connection.alias)
    for pk, title in titles.filter(title__regex="[¼-¾⅐-⅞]").values_list("pk", "title"):
        titles.filter(pk=pk).update(folded=sort_key(title))


def add_language(model: str, help_text: str) -> migrations.RunSQL:
    """On SQLite, Django would copy the table, and forget which ids were ever used."""
    field = models.CharField(
        blank=True,
        db_default="",
        default="",
        help_text=help_text,
        max_length=15,
        validators=[autocomplete_app.models.validators.validate_language],
        verbose_name="language",
    )
    return migrations.RunSQL(
        f"ALTER TABLE autocomplete_app_{model} ADD COLUMN language varchar(15) NOT NULL DEFAULT ''",
        f"ALTER TABLE autocomplete_app_{model} DROP COLUMN language",
        state_operations=[migrations.AddField(model_name=model, name="language", field=field)],
    )


class Migration(migrations.Migration):
    dependencies = [
        ("autocomplete_app", "0014_local_index_and_waiting_selections"),
    ]

    operations = [
        add_language(
            "collection",
            "A code such as de, for inflections and compound words. If empty, it is the site's.",
        ),
        add_language(
            "synonym", "With a code such as en, it also holds in every collection of that language."
        ),
        migrations.RunPython(share_synonyms, migrations.RunPython.noop),
        migrations.RunPython(refold_fractions, migrations.RunPython.noop),
    ]
