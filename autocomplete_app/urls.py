"""Every route of the app. Include it under any prefix."""

from importlib import import_module

app_name = "autocomplete"
urlpatterns = []
for _area in ("pages", "api.suggestions", "api.learning", "api.management", "api.operations"):
    urlpatterns += import_module(f"{__package__}.{_area}").urlpatterns
