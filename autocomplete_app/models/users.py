"""References to the site's users, whose table may be in another database than ours."""

from copy import deepcopy
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import models, router
from django.db.models.fields.related_descriptors import ForwardManyToOneDescriptor
from django.db.models.signals import post_delete


class _UserDescriptor(ForwardManyToOneDescriptor):  # type: ignore[type-arg]
    """Django's would look for the user beside our row, and refuse one from elsewhere."""

    def get_queryset(self, **hints: Any) -> models.QuerySet[Any]:
        user = get_user_model()
        return user._base_manager.using(router.db_for_write(user))

    def __set__(self, instance: Any, user: Any) -> None:
        setattr(instance, self.field.attname, None if user is None else user.pk)
        self.field.set_cached_value(instance, user)


class UserKey(models.ForeignKey):
    """Use `prefetch_related` for it, never a join. `follow_deletions` does its `on_delete`."""

    forward_related_accessor_class = _UserDescriptor

    def __init__(self, **options: Any) -> None:
        own = {"to": settings.AUTH_USER_MODEL, "on_delete": models.DO_NOTHING, "related_name": "+"}
        super().__init__(**{**options, **own, "db_constraint": False})

    def validate(self, value: Any, model_instance: Any) -> None:
        """Without the instance, which would lead the router to our database."""
        super().validate(value, None)


def drop_user_constraints(app_config: AppConfig, using: str, plan: Any, **kwargs: Any) -> None:
    """Before `migrate`, in a database that lacks the users' table.

    Our first migration refers to that table, which PostgreSQL refuses. A later one drops the
    constraints in every database.
    """
    if router.allow_migrate_model(using, get_user_model()):
        return
    for migration, _is_backwards in plan or ():
        if (migration.app_label, migration.name) == (app_config.label, "0001_initial"):
            migration.operations = deepcopy(migration.operations)
            for _name, field in (
                f for op in migration.operations for f in getattr(op, "fields", ())
            ):
                if field.is_relation and field.remote_field.model == settings.AUTH_USER_MODEL:
                    field.db_constraint = False


def follow_deletions() -> None:
    user = get_user_model()._meta.concrete_model
    for model in apps.get_models():
        if model._meta.concrete_model is user:
            post_delete.connect(_forget_user, model)


def _forget_user(instance: models.Model, **kwargs: Any) -> None:
    """Their tokens end with them, and their rules lose their author."""
    tokens, rules = (apps.get_model("autocomplete_app", n) for n in ("ApiToken", "BlockRule"))
    tokens.objects.filter(user=instance.pk).delete()
    # Past the rules' own `update`, since no verdict changes.
    models.QuerySet.update(rules.objects.filter(author=instance.pk), author=None)
