"""The titles that a visitor's browser remembers, as far as they may still be shown."""

import re

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from .. import moderation
from ..access import require_login
from ..conf import MAX_LIMIT
from .base import PublicView

_FIELDS = ("id", "key", "title", "detail", "url", "image", "category", "data")
_IDS = re.compile(rf"[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{MAX_LIMIT - 1}}}")


class RecentView(PublicView):
    def get(self, request: Request) -> Response:
        require_login(request, scope := request.query_params.get("scope", ""))
        if not _IDS.fullmatch(ids := request.query_params.get("ids", "")):
            problem = _("Enter 1 to %d ids, separated by commas.") % MAX_LIMIT
            raise exceptions.ValidationError({"ids": [problem]})
        wanted = list(dict.fromkeys(map(int, ids.split(","))))
        titles = moderation.shown_titles(wanted, scope)
        rows: list[dict[str, object]] = [
            {name: getattr(t, name) for name in _FIELDS} | {"highlight": []} for t in titles
        ]
        return Response({"suggestions": rows})


urlpatterns = [path("api/v1/recent/", RecentView.as_view(), name="recent")]
