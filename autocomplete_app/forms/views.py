"""The two routes that the typeahead asks for a field. Its `scope` is the field's signed lookup."""

from typing import Any

from django.urls import include, path
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ..api.base import PublicView, QueryField, ScopeField
from ..api.learning import SelectionsView
from ..conf import MAX_LIMIT
from .lookup import Lookup
from .widgets import ROWS


class _Asked(serializers.Serializer[dict[str, Any]]):
    q = QueryField(default="")
    limit = serializers.IntegerField(default=ROWS, min_value=1, max_value=MAX_LIMIT)
    scope = ScopeField()


class FieldSuggestionsView(PublicView):
    def get(self, request: Request) -> Response:
        asked = _Asked().run_validation(request.query_params)
        lookup = Lookup.read(asked["scope"])
        rows, limited = lookup.find(asked["q"])
        rows = rows[: asked["limit"]]
        reply = {
            "query": asked["q"],
            "suggestions": [{**one.as_json(), "value": lookup.value_of(row)} for one, row in rows],
            "mended": next((one.mended for one, row in rows if one.mended), ""),
            "limited": limited,
        }
        return Response(reply)


class FieldSelectionsView(SelectionsView):
    def admit(self, request: Request) -> tuple[str, dict[str, Any]]:
        visitor, values = super().admit(request)
        lookup = Lookup.read(values["scope"])
        if not lookup.holds(values["id"]):
            raise exceptions.NotFound({"id": [_("No title has this id.")]})
        return visitor, {**values, "scope": lookup.scope()}


_routes = [
    path("suggestions/", FieldSuggestionsView.as_view(), name="field-suggestions"),
    path("selections/", FieldSelectionsView.as_view(), name="field-selections"),
]
urlpatterns = [path("field/api/v1/", include(_routes))]
