"""Who may use the token API, and for what."""

from typing import Any

from django.db.models import Model
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from ...models import ApiToken


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer SECRET`. DRF's usual word, `Token`, works too."""

    def authenticate(self, request: Request) -> tuple[Any, ApiToken] | None:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        tokens = ApiToken.objects.prefetch_related("user")
        token = tokens.filter(digest=ApiToken.digest_of(secret.strip())).first()
        if token is None or not (hasattr(token, "user") and token.user.is_active):
            raise exceptions.AuthenticationFailed(_("This token is not valid."))
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def require(request: Request, model: type[Model], *actions: str) -> None:
    """Refuse the request unless the token's user has each of these model permissions."""
    for action in actions:
        permission = f"{model._meta.app_label}.{action}_{model._meta.model_name}"
        if not request.user.has_perm(permission):
            raise exceptions.PermissionDenied(_("This needs the permission %s.") % permission)
