"""The ready-made group for moderators."""

from typing import Any

from django.apps import AppConfig
from django.apps import apps as global_apps
from django.contrib.auth.management import create_permissions
from django.db import router

NAME = "Moderators"
PERMISSIONS = {
    "blockrule": ("view", "add", "change", "delete"),
    "pin": ("view", "add", "change", "delete"),
    "title": ("view", "add", "change"),
    "report": ("view", "delete"),
    "search": ("view", "change", "delete"),
    "historyentry": ("view",),
}


def create_group(app_config: AppConfig, using: str, **kwargs: Any) -> None:
    """Run after `migrate`. A group that exists is the site's own, and is left as it is."""
    if app_config.name != "autocomplete_app":
        return
    apps = kwargs.get("apps", global_apps)
    try:
        apps.get_model(app_config.label, "Report")
        group_model, permission_model = (apps.get_model("auth", m) for m in ("Group", "Permission"))
    except LookupError:
        return  # Only part of the site has been migrated.
    if not router.allow_migrate_model(using, group_model):
        return
    # Django's own receiver may run after this one.
    create_permissions(app_config, verbosity=0, using=using, apps=apps)
    group, created = group_model.objects.using(using).get_or_create(name=NAME)
    if created:
        codenames = [f"{verb}_{model}" for model, verbs in PERMISSIONS.items() for verb in verbs]
        ours = permission_model.objects.using(using).filter(
            content_type__app_label=app_config.label, codename__in=codenames
        )
        group.permissions.add(*ours)
