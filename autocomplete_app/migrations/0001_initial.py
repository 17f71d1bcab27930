import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import autocomplete_app.models.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title_id", models.BigIntegerField()),
                ("batch", models.BigIntegerField(db_index=True, null=True)),
                ("picked", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Generation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=16)),
                ("format", models.PositiveSmallIntegerField()),
                ("bounds", models.JSONField(default=list)),
                ("bulk_version", models.BigIntegerField()),
                ("finished", models.BooleanField(default=False)),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="HistoryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="when"),
                ),
                ("user", models.CharField(blank=True, max_length=255, verbose_name="who")),
                ("action", models.CharField(max_length=100, verbose_name="action")),
                ("text", models.TextField(verbose_name="what")),
            ],
            options={
                "verbose_name": "history entry",
                "verbose_name_plural": "history",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Purge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rules", models.CharField(default="", max_length=64)),
                ("bulk_version", models.BigIntegerField(default=0)),
                ("batch", models.BigIntegerField(default=0)),
                ("cursor", models.BigIntegerField(default=0)),
                ("goal", models.BigIntegerField(default=0)),
                ("laps", models.SmallIntegerField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RuleImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="file")),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="imported at"
                    ),
                ),
            ],
            options={
                "verbose_name": "rule import",
                "verbose_name_plural": "rule imports",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SearchTotal",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("count", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Unmirrored",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=200)),
                ("key", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("owner", models.CharField(max_length=255)),
                ("name", models.CharField(max_length=255)),
                ("content", models.BinaryField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("token", models.BigIntegerField(primary_key=True, serialize=False)),
                ("cast_at", models.FloatField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="What uses this token.", max_length=100, verbose_name="name"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created at")),
                (
                    "user",
                    models.ForeignKey(
                        help_text="The token has this user's permissions.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "verbose_name_plural": "API tokens",
                "default_permissions": ("add", "delete", "view"),
            },
        ),
        migrations.CreateModel(
            name="BlockRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "term",
                    models.CharField(
                        help_text="A word or phrase. It matches whole words, unless you put * at an end: heck* also hides Heckle.",
                        max_length=500,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="term",
                    ),
                ),
                (
                    "exact",
                    models.BooleanField(
                        default=False,
                        help_text="Match only a title that is just this text.",
                        verbose_name="exact title",
                    ),
                ),
                (
                    "exception",
                    models.BooleanField(
                        default=False,
                        help_text="Allow this text, where a rule would hide it.",
                        verbose_name="exception",
                    ),
                ),
                (
                    "accents",
                    models.BooleanField(
                        default=False,
                        help_text="If they do, ngu does not hide ngủ.",
                        verbose_name="accents matter",
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("hateful", "hateful"),
                            ("violent", "violent"),
                            ("sexual", "sexual"),
                            ("dangerous", "dangerous"),
                            ("other", "other"),
                        ],
                        default="other",
                        max_length=10,
                        verbose_name="reason",
                    ),
                ),
                (
                    "note",
                    models.TextField(
                        blank=True,
                        max_length=2000,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="note",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="switched on")),
                (
                    "expires_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="expires at"),
                ),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        help_text="A label for sorting rules. Every rule applies to every title.",
                        max_length=35,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="language",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created at"
                    ),
                ),
                ("applied_at", models.DateTimeField(db_index=True, editable=False, null=True)),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="author",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rules",
                        to="autocomplete_app.ruleimport",
                        verbose_name="import",
                    ),
                ),
            ],
            options={
                "verbose_name": "rule",
                "verbose_name_plural": "rules",
            },
        ),
        migrations.CreateModel(
            name="Search",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200, unique=True, verbose_name="search")),
                ("count", models.BigIntegerField(default=0, verbose_name="times searched")),
                ("visitors", models.PositiveIntegerField(default=0, verbose_name="visitors")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("new", "undecided"),
                            ("approved", "approved"),
                            ("rejected", "rejected"),
                        ],
                        default="new",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("found", models.BooleanField(default=True, verbose_name="found something")),
                ("names_title", models.BooleanField(default=False, verbose_name="names a title")),
                ("sample", models.BooleanField(default=False, verbose_name="sample")),
                ("searched_on", models.DateField(verbose_name="last searched")),
            ],
            options={
                "verbose_name": "search",
                "verbose_name_plural": "searches",
                "default_permissions": ("view", "change", "delete"),
                "indexes": [
                    models.Index(fields=["status", "searched_on"], name="autocomplete_search_age")
                ],
            },
        ),
        migrations.CreateModel(
            name="Searcher",
            fields=[
                ("token", models.BigIntegerField(primary_key=True, serialize=False)),
                ("day", models.DateField(db_index=True)),
                (
                    "search",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="searchers",
                        to="autocomplete_app.search",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Insights",
            fields=[],
            options={
                "verbose_name": "insights",
                "verbose_name_plural": "insights",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("autocomplete_app.searchtotal",),
        ),
        migrations.CreateModel(
            name="State",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("batch", models.BigIntegerField(default=0)),
                ("trimmed", models.BigIntegerField(default=0)),
                ("rules_version", models.BigIntegerField(default=0)),
                ("bulk_version", models.BigIntegerField(default=0)),
                ("worker_beat", models.DateTimeField(null=True)),
                (
                    "live",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="autocomplete_app.generation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Title",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "title",
                    models.CharField(
                        max_length=500,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="title",
                    ),
                ),
                (
                    "detail",
                    models.CharField(
                        blank=True,
                        help_text="A second line, such as the year.",
                        max_length=500,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="detail",
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="Where a pick leads. Without it, a pick opens the results page.",
                        max_length=2000,
                        validators=[autocomplete_app.models.validators.validate_link],
                        verbose_name="URL",
                    ),
                ),
                (
                    "image",
                    models.CharField(
                        blank=True,
                        max_length=2000,
                        validators=[autocomplete_app.models.validators.validate_link],
                        verbose_name="image",
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        blank=True,
                        max_length=100,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="category",
                    ),
                ),
                (
                    "popularity",
                    models.FloatField(
                        default=0,
                        help_text="Your own number. Each pick adds one to it.",
                        validators=[autocomplete_app.models.validators.validate_popularity],
                        verbose_name="popularity",
                    ),
                ),
                (
                    "aliases",
                    models.TextField(
                        blank=True,
                        help_text="Other names that find this title, separated by |.",
                        validators=[autocomplete_app.models.validators.validate_aliases],
                        verbose_name="aliases",
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        blank=True,
                        help_text="Your own id for this title. It is public.",
                        max_length=255,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="key",
                    ),
                ),
                (
                    "source",
                    models.CharField(default="admin", max_length=200, verbose_name="source"),
                ),
                (
                    "picks_kept",
                    models.FloatField(default=0, editable=False, verbose_name="lasting picks"),
                ),
                (
                    "picks_fading",
                    models.FloatField(default=0, editable=False, verbose_name="fading picks"),
                ),
                ("faded_on", models.DateField(editable=False, null=True, verbose_name="faded on")),
                (
                    "hidden",
                    models.BooleanField(default=False, verbose_name="hidden by a moderator"),
                ),
                (
                    "absent",
                    models.BooleanField(
                        default=False, editable=False, verbose_name="gone from its source"
                    ),
                ),
                (
                    "blocked_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="blocked at"),
                ),
                ("folded", models.BinaryField(default=b"")),
                (
                    "score",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("popularity"), "+", models.F("picks_kept")
                            ),
                            "+",
                            models.F("picks_fading"),
                        ),
                        output_field=models.FloatField(),
                        verbose_name="score",
                    ),
                ),
                (
                    "live",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.ExpressionWrapper(
                            models.Q(("absent", False), ("blocked_by", None), ("hidden", False)),
                            output_field=models.BooleanField(),
                        ),
                        output_field=models.BooleanField(),
                        verbose_name="live",
                    ),
                ),
                (
                    "blocked_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="titles",
                        to="autocomplete_app.blockrule",
                        verbose_name="blocked by",
                    ),
                ),
            ],
            options={
                "verbose_name": "title",
                "verbose_name_plural": "titles",
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.PositiveIntegerField(default=1, verbose_name="reports")),
                (
                    "reported_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="last reported"
                    ),
                ),
                (
                    "title",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="report",
                        to="autocomplete_app.title",
                        verbose_name="title",
                    ),
                ),
            ],
            options={
                "verbose_name": "report",
                "verbose_name_plural": "reports",
                "default_permissions": ("view", "delete"),
            },
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "text",
                    models.CharField(
                        help_text="What a visitor types. Case and accents do not matter.",
                        max_length=200,
                        validators=[autocomplete_app.models.validators.validate_text],
                        verbose_name="typed text",
                    ),
                ),
                (
                    "starts_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="starts at"),
                ),
                ("ends_at", models.DateTimeField(blank=True, null=True, verbose_name="ends at")),
                (
                    "title",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pins",
                        to="autocomplete_app.title",
                        verbose_name="title",
                    ),
                ),
            ],
            options={
                "verbose_name": "pin",
                "verbose_name_plural": "pins",
            },
        ),
        migrations.CreateModel(
            name="TitleDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("title_id", models.BigIntegerField()),
                ("selections", models.BigIntegerField()),
                ("typed", models.BigIntegerField()),
                ("keys", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("day", "title_id"), name="autocomplete_title_day"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="SearchDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("count", models.BigIntegerField()),
                (
                    "search",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="days",
                        to="autocomplete_app.search",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("day", "search"), name="autocomplete_search_day"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(
                fields=[
                    "folded",
                    "hidden",
                    "absent",
                    "blocked_by",
                    "popularity",
                    "picks_kept",
                    "picks_fading",
                    "id",
                ],
                name="autocomplete_title_folded",
            ),
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(fields=["score"], name="autocomplete_title_score"),
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(fields=["source"], name="autocomplete_title_source"),
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(
                condition=models.Q(("category__gt", "")),
                fields=["category", "folded"],
                name="autocomplete_title_category",
            ),
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(
                condition=models.Q(("blocked_by__isnull", False)),
                fields=["blocked_by"],
                name="autocomplete_title_blocked",
            ),
        ),
        migrations.AddIndex(
            model_name="title",
            index=models.Index(
                condition=models.Q(("faded_on__isnull", False)),
                fields=["faded_on"],
                name="autocomplete_title_fading",
            ),
        ),
        migrations.AddConstraint(
            model_name="title",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key__gt", "")),
                fields=("source", "key"),
                name="autocomplete_title_key",
                violation_error_message="Another title of this source has this key.",
            ),
        ),
        migrations.AddConstraint(
            model_name="title",
            constraint=models.CheckConstraint(
                condition=models.Q(("id__gte", 1), ("id__lte", 1099511627775)),
                name="autocomplete_title_id",
            ),
        ),
    ]
