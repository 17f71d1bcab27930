"""For a site whose own database is neither SQLite nor PostgreSQL."""

from typing import Any

from django.db.models import Model

ALIAS = "autocomplete"
_APP = "autocomplete_app"


class AutocompleteRouter:
    """Keeps the app's tables, and no others, in `DATABASES["autocomplete"]`."""

    def db_for_write(self, model: type[Model], **hints: Any) -> str | None:
        return ALIAS if model._meta.app_label == _APP else None

    db_for_read = db_for_write

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool | None:
        if app_label == _APP or db == ALIAS:
            return app_label == _APP and db == ALIAS
        return None
