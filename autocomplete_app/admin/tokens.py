"""API tokens: issued once, listed and revoked."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ..models import ApiToken
from ..moderation import history
from .base import ModelAdmin


@admin.register(ApiToken)
class ApiTokenAdmin(ModelAdmin):
    """A token acts as its user, so only a superuser may issue or see another user's."""

    list_display = ("name", "owner", "created_at")
    raw_id_fields = ("user",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiToken]:
        tokens = super().get_queryset(request).prefetch_related("user")
        return tokens if request.user.is_superuser else tokens.filter(user=request.user.pk)

    @admin.display(description=gettext_lazy("user"))
    def owner(self, token: ApiToken) -> object:
        return getattr(token, "user", None)

    def get_fields(self, request: HttpRequest, obj: ApiToken | None = None) -> list[Any]:
        return ["name", "user"] if request.user.is_superuser else ["name"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"user": request.user.pk}

    def has_change_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.user = form.cleaned_data.get("user", request.user)
        obj.secret = obj.issue()
        history.record(request.user, gettext_lazy("Issued API token"), str(obj))

    def sent_twice(self) -> str:
        return _(
            "That token was issued already, and cannot be shown again. "
            "If you did not copy it, delete it and add another."
        )

    def response_add(
        self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        # A page, not a message: messages travel in a cookie.
        context = {"title": str(obj), "opts": self.opts, "secret": obj.secret}
        template = "admin/autocomplete_app/apitoken/issued.html"
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)

    def delete_model(self, request: HttpRequest, obj: ApiToken) -> None:
        history.record(request.user, gettext_lazy("Revoked API token"), str(obj))
        obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ApiToken]) -> None:
        for token in queryset:
            self.delete_model(request, token)
