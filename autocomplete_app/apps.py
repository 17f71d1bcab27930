from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AutocompleteConfig(AppConfig):
    name = "autocomplete_app"
    verbose_name = _("Autocomplete")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        for module in ("checks", "signals"):
            import_module(f"{self.name}.{module}")
