"""What other systems need: API tokens, mirrored rows left to the worker, and form fields' rows."""

import hashlib
import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from .base import Model
from .users import UserKey

__all__ = ["ApiToken", "FieldLookup", "Unmirrored"]


class ApiToken(Model):
    """Lets a program act as a user. Only a digest is kept, so a backup holds no usable token."""

    name = models.CharField(_("name"), max_length=100, help_text=_("What uses this token."))
    user = UserKey(verbose_name=_("user"), help_text=_("The token has this user's permissions."))
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")
        default_permissions = ("add", "delete", "view")

    def __str__(self) -> str:
        # Raw SQL may have deleted the user.
        return f"{self.name} ({self.user.get_username()})" if hasattr(self, "user") else self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        # The secret is 256 random bits: salting or stretching it would add nothing.
        return hashlib.sha256(secret.encode()).hexdigest()

    def issue(self) -> str:
        """Save this token and return its secret, which cannot be read again."""
        secret = secrets.token_hex(32)
        self.digest = self.digest_of(secret)
        self.save()
        return secret


class FieldLookup(Model):
    """What a form field that was shown may list. See `forms.storage`."""

    digest = models.CharField(max_length=64, primary_key=True)
    content = models.BinaryField()
    used_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


class Unmirrored(Model):
    """A site's row that changed, and that could not be mirrored without making the site wait."""

    source = models.CharField(max_length=200)
    key = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.source} {self.key}"
