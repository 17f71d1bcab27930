import django.db.models.deletion
from django.conf import settings
from django.db import migrations

import autocomplete_app.models.users


class Migration(migrations.Migration):
    dependencies = [
        ("autocomplete_app", "0012_rolling_check_and_field_lookups"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="apitoken",
            name="user",
            field=autocomplete_app.models.users.UserKey(
                db_constraint=False,
                help_text="The token has this user's permissions.",
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="user",
            ),
        ),
        migrations.AlterField(
            model_name="blockrule",
            name="author",
            field=autocomplete_app.models.users.UserKey(
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="author",
            ),
        ),
    ]
