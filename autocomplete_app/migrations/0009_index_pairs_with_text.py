from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("autocomplete_app", "0008_collections_and_pairs"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("text__gt", "")),
                fields=["learned_at", "id"],
                name="autocomplete_pair_text",
            ),
        ),
    ]
