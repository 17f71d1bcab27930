"""Where titles have been: the collections that a source wrote to, and those that a title left."""

from collections.abc import Iterable

from django.db import models
from django.dispatch import Signal

from .base import Model, QuerySet
from .collections import collection_field

__all__ = ["Move", "SourceCollection", "titles_moved"]

# Sent in the transaction that changed their collection, with the titles' `ids`.
titles_moved = Signal()


class SourceCollectionQuerySet(QuerySet["SourceCollection"]):
    def note(self, places: Iterable[tuple[str, str]]) -> None:
        """Each place is a source and a collection."""
        rows = [SourceCollection(source=source, collection=name) for source, name in places]
        self.bulk_create(rows, ignore_conflicts=True)


class SourceCollection(Model):
    """A file or a program has written this source to this collection. The row outlasts both."""

    source = models.CharField(max_length=200)
    collection = collection_field()

    objects = SourceCollectionQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["source", "collection"], name="autocomplete_source")
        ]

    def __str__(self) -> str:
        return f"{self.source} in {self.collection}"


class Move(Model):
    """A title has left a collection, where it had this key and folded text."""

    title = models.ForeignKey("Title", on_delete=models.CASCADE, related_name="moves")
    collection = collection_field()
    key = models.CharField(max_length=255, db_index=True)
    folded = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"from {self.collection or 'the default collection'}"
