"""Read typed texts with one collection's rules and synonyms."""

from ..memo import Memo
from ..snapshot import Rules
from ..text.query import Query


class Parser:
    def __init__(self, rules: Rules, collection: str) -> None:
        self.rules = rules
        self.matcher = rules.matcher.within(collection) if rules.matcher else None
        self._synonyms = rules.synonyms.get(collection)

    def read(self, typed: str, match: str = "words") -> tuple[Query, bool]:
        """The query, and whether its text is blocked.

        Such a text is looked up as it stands: no form, mend or pair may lead round a rule.
        """
        query = Query.parse(typed, match, self._synonyms)
        if is_blocked := self.matcher is not None and any(map(self.hides, {typed, query.key})):
            query = query._replace(forms=())
        return query, is_blocked

    def hides(self, text: str) -> bool:
        return bool(self.matcher and self.matcher.rule_for(text) is not None)

    def unless_blocked(self, typed: str) -> Query | None:
        query, is_blocked = self.read(typed)
        return None if is_blocked or not query.words else query


_parsers = Memo[str, Parser](2)


def parser_of(rules: Rules, collection: str) -> Parser:
    parser = _parsers.get(collection)
    if not parser or parser.rules is not rules:
        parser = _parsers.keep(collection, Parser(rules, collection), 500)
    return parser
