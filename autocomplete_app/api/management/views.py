"""The five operations that every resource has. Each write commits with its history entry."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Model, QuerySet
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import exceptions, serializers, status
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ...db import atomic
from ...models import State, Title
from ...moderation import history
from ..base import IsolatedView
from ..limits import MAX_BODY_BYTES, MAX_PAGE_SIZE, PAGE_SIZE
from .access import TokenAuthentication, require
from .fields import StrictSerializer, text_field

_LARGEST_ID = 2**63 - 1


class Conflict(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT


class PageSerializer(serializers.Serializer[None]):
    """Paging by id: late pages cost no more, and edits never shift a row between pages."""

    after = serializers.IntegerField(min_value=0, max_value=_LARGEST_ID, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)
    collection = text_field(Title, "collection")


class TokenView(IsolatedView):
    authentication_classes = [TokenAuthentication]
    max_body_bytes = MAX_BODY_BYTES

    model: type[Model]
    serializer_class: type[StrictSerializer]
    # Whether its writes raise the rules' counter. They then lock that before any row.
    locks_state = False
    # What the query string of a write may hold.
    write_parameters: tuple[str, ...] = ()

    def check_permissions(self, request: Request) -> None:
        if request.successful_authenticator is None:
            raise exceptions.NotAuthenticated

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """A misspelt `private` or `collection` would publish titles, so no name is ignored."""
        super().initial(request, *args, **kwargs)
        for name, values in () if request.method in SAFE_METHODS else request.query_params.lists():
            if name not in self.write_parameters:
                known = ", ".join(self.write_parameters) or _("none")
                cause = _("There is no such parameter. This route takes: %s.") % known
                raise exceptions.ValidationError({name[:100]: [cause]})
            if len(values) > 1:
                raise exceptions.ValidationError({name: [_("Give this parameter once.")]})

    def body(self) -> Any:
        # DRF takes a chunked body for an empty one, and a PATCH would then silently do nothing.
        if self.request.stream is None:
            raise exceptions.ParseError(_("Send a JSON body, with its Content-Length."))
        return self.request.data

    def write_options(self) -> dict[str, Any]:
        """What the query string says of how a body is to be read."""
        return {}

    def rows(self) -> QuerySet[Any]:
        return self.model._default_manager.all()

    def describe(self, row: Any) -> str:
        return str(row)

    def store(self, row: Any, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(row, name, value)
        row.save()

    def record(self, action: Any, text: str, *rows: Model) -> None:
        action = format_lazy(action, self.model._meta.verbose_name)
        history.record(self.request.user, action, text, rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with atomic():
                if self.locks_state:
                    State.lock()
                yield
        except ValidationError as error:
            raise exceptions.ValidationError(serializers.as_serializer_error(error)) from None
        except IntegrityError:
            raise Conflict(_("Another request wrote the same rows just now. Try again.")) from None


class CollectionView(TokenView):
    page_class: type[PageSerializer] = PageSerializer

    def get(self, request: Request) -> Response:
        require(request, self.model, "view")
        filters = self.page_class().run_validation(request.query_params.dict())
        after, limit = filters.pop("after"), filters.pop("limit")
        rows = list(self.filtered(filters).filter(pk__gt=after).order_by("pk")[: limit + 1])
        following = None
        if len(rows) > limit:
            del rows[limit:]
            following = replace_query_param(request.build_absolute_uri(), "after", rows[-1].pk)
        return Response({"next": following, "results": self.serializer_class(rows, many=True).data})

    def filtered(self, filters: dict[str, Any]) -> QuerySet[Any]:
        return self.rows().filter(**filters)

    def post(self, request: Request) -> Response:
        require(request, self.model, "add")
        values = self.serializer_class(context=self.write_options()).run_validation(self.body())
        with self.writing():
            row = self.model()
            self.store(row, values)
            self.record(gettext_lazy("Added {} by API"), self.describe(row), row)
            answer = self.serializer_class(self.rows().get(pk=row.pk)).data
        return Response(
            answer, status.HTTP_201_CREATED, headers={"Location": f"{request.path}{row.pk}/"}
        )


class ItemView(TokenView):
    def find(self, id: str, *, lock: bool = False) -> Any:
        rows = self.rows().select_for_update(of=["self"]) if lock else self.rows()
        # Checked here, not by the route, so that any wrong id gets a 404 in JSON.
        if not re.fullmatch("[0-9]{1,18}", id) or (row := rows.filter(pk=id).first()) is None:
            raise exceptions.NotFound
        return row

    def get(self, request: Request, id: str) -> Response:
        require(request, self.model, "view")
        return Response(self.serializer_class(self.find(id)).data)

    def put(self, request: Request, id: str) -> Response:
        require(request, self.model, "change")
        serializer = self.serializer_class(
            partial=request.method == "PATCH", context=self.write_options()
        )
        values = serializer.run_validation(self.body())
        with self.writing():
            row = self.find(id, lock=True)
            before = serializer.to_representation(row)
            if changes := {name: new for name, new in values.items() if getattr(row, name) != new}:
                self.store(row, changes)
                row = self.find(id)
                after = serializer.to_representation(row)
                edits = "; ".join(f"{name}: {before[name]!r} → {after[name]!r}" for name in changes)
                text = f"{self.describe(row)}. {edits}"
                self.record(gettext_lazy("Changed {} by API"), text, row)
        return Response(serializer.to_representation(row))

    patch = put

    def delete(self, request: Request, id: str) -> Response:
        require(request, self.model, "delete")
        with self.writing():
            row = self.find(id, lock=True)
            self.record(gettext_lazy("Deleted {} by API"), self.describe(row))
            self.remove(row)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def remove(self, row: Any) -> None:
        row.delete()
