"""A file that waits between its preview and its import. SQL is what every web server shares."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

__all__ = ["Upload"]

_LIFETIME = timedelta(days=1)


class Upload(models.Model):
    # A user's id. With a foreign key, a forgotten upload would stand in the way of deleting them.
    owner = models.CharField(max_length=255)
    name = models.CharField(max_length=255)
    content = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def hold(cls, owner: object, name: str, content: bytes) -> "Upload":
        """Keep this file in place of its owner's last one, and drop those that were abandoned."""
        abandoned = models.Q(created_at__lt=timezone.now() - _LIFETIME)
        cls.objects.filter(abandoned | models.Q(owner=str(owner))).delete()
        return cls.objects.create(owner=str(owner), name=name, content=content)
