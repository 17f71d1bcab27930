from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("autocomplete_app", "0011_tidy_moved_titles"),
    ]

    operations = [
        migrations.CreateModel(
            name="FieldLookup",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.BinaryField()),
                ("used_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="state",
            name="changes_due",
            field=models.DateTimeField(null=True),
        ),
    ]
