"""The filter layer, which every answer passes."""

from collections.abc import Callable
from typing import Protocol

from ..index.entries import Record
from . import watch
from .matcher import Matcher


class Shown(Protocol):
    """The text of a title that a visitor sees."""

    @property
    def title(self) -> str: ...
    @property
    def detail(self) -> str: ...
    @property
    def category(self) -> str: ...


def rule_for_text(text: str) -> int | None:
    return watch.current().matcher.rule_for(text)


def rule_for_title(title: Shown) -> int | None:
    return watch.current().matcher.rule_for_fields(title.title, title.detail, title.category)


def rule_for_match(
    matcher: Matcher, record: Record, is_found_with: Callable[[list[str]], bool]
) -> int | None:
    """The rule that hides a title, or the only aliases by which it was found."""
    rule = matcher.rule_for_fields(record.title, record.detail, record.category)
    if rule is not None or not record.aliases:
        return rule
    rules = {alias: matcher.rule_for(alias) for alias in record.alias_list}
    allowed = [alias for alias, rule in rules.items() if rule is None]
    if len(allowed) == len(rules) or is_found_with(allowed):
        return None
    return next(rule for rule in rules.values() if rule is not None)
