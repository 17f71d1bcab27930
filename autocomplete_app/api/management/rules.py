"""Block rules and exceptions."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from ...models import BlockRule
from ...moderation.rules import describe
from .fields import InstantField, StrictSerializer, text_field
from .views import CollectionView, ItemView, TokenView


class RuleSerializer(StrictSerializer):
    id = serializers.IntegerField(read_only=True)
    term = text_field(BlockRule, "term", required=True)
    exact = serializers.BooleanField(required=False)
    exception = serializers.BooleanField(required=False)
    accents = serializers.BooleanField(required=False)
    reason = serializers.ChoiceField(BlockRule.Reason.values, required=False)
    note = text_field(BlockRule, "note")
    collection = text_field(BlockRule, "collection")
    language = text_field(BlockRule, "language")
    enabled = serializers.BooleanField(required=False)
    expires_at = InstantField(required=False, allow_null=True)
    title = serializers.IntegerField(source="title_id", read_only=True, allow_null=True)
    author = serializers.CharField(source="author.get_username", read_only=True, allow_null=True)
    created_at = InstantField(read_only=True)


class RulesBase(TokenView):
    model = BlockRule
    serializer_class = RuleSerializer
    locks_state = True

    def rows(self) -> QuerySet[Any]:
        return BlockRule.objects.prefetch_related("author")

    def describe(self, row: BlockRule) -> str:
        return describe(row)

    def store(self, row: BlockRule, values: dict[str, Any]) -> None:
        super().store(row, values if row.pk else {**values, "author": self.request.user})


class RulesView(RulesBase, CollectionView):
    pass


class RuleView(RulesBase, ItemView):
    pass
