"""Synonyms."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from ...models import Synonym
from ...models.synonyms import split_terms
from .fields import StrictSerializer, text_field
from .views import CollectionView, Conflict, ItemView, TokenView


class TermsField(serializers.Field[str, Any, list[str], Any]):
    """A list of words or phrases, or one text with commas between them."""

    def to_representation(self, value: str) -> list[str]:
        return split_terms(value)

    def to_internal_value(self, data: Any) -> str:
        terms = split_terms(data) if isinstance(data, str) else data
        if not isinstance(terms, list) or any(not isinstance(t, str) or "," in t for t in terms):
            raise serializers.ValidationError(_("Send a list of texts that hold no comma."))
        return ", ".join(split_terms(",".join(terms)))


class SynonymSerializer(StrictSerializer):
    id = serializers.IntegerField(read_only=True)
    words = TermsField()
    finds = TermsField(required=False)
    collection = text_field(Synonym, "collection")
    language = text_field(Synonym, "language")


class SynonymsBase(TokenView):
    model = Synonym
    serializer_class = SynonymSerializer
    locks_state = True

    def store(self, row: Synonym, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(row, name, value)
        row.clean()
        if obstacle := row.obstacle():
            raise Conflict(obstacle)
        row.save()


class SynonymsView(SynonymsBase, CollectionView):
    pass


class SynonymView(SynonymsBase, ItemView):
    pass
