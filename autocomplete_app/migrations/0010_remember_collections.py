import django.db.models.deletion
from django.db import migrations, models

import autocomplete_app.models.validators


class Migration(migrations.Migration):
    dependencies = [
        ("autocomplete_app", "0009_index_pairs_with_text"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedCollection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("deleted_at", models.FloatField()),
                ("was_private", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="state",
            name="had_private",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "collection",
                    models.CharField(
                        blank=True,
                        db_default="",
                        default="",
                        max_length=64,
                        validators=[autocomplete_app.models.validators.validate_collection],
                        verbose_name="collection",
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=255)),
                ("folded", models.BinaryField()),
                (
                    "title",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="moves",
                        to="autocomplete_app.title",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SourceCollection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=200)),
                (
                    "collection",
                    models.CharField(
                        blank=True,
                        db_default="",
                        default="",
                        max_length=64,
                        validators=[autocomplete_app.models.validators.validate_collection],
                        verbose_name="collection",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("source", "collection"), name="autocomplete_source"
                    )
                ],
            },
        ),
    ]
