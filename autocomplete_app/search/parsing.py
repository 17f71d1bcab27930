"""Read typed texts with one collection's rules and synonyms."""

from itertools import count

from ..memo import Memo
from ..snapshot import Rules
from ..text.query import Query

# Longer texts seldom come twice.
REMEMBERED_LENGTH = 6


class Parser:
    def __init__(self, rules: Rules, collection: str) -> None:
        # What is remembered names it by a number, and so keeps no old rules alive.
        self.rules, self._number = rules, next(_numbers)
        self.matcher = rules.matcher.within(collection) if rules.matcher else None
        self._synonyms = rules.synonyms.get(collection)

    def read(self, typed: str, match: str = "words") -> tuple[Query, bool]:
        """The query, and whether its text is blocked.

        Such a text is looked up as it stands: no form, mend or pair may lead round a rule.
        """
        key = typed, match, self._number
        if known := _queries.get(key):
            return known
        query = Query.parse(typed, match, self._synonyms)
        if is_blocked := bool(self.matcher) and any(map(self.hides, {typed, query.key})):
            query = query._replace(forms=())
        if len(typed) <= REMEMBERED_LENGTH:
            _queries.keep(key, (query, is_blocked), 700 + 200 * len(query.forms))
        return query, is_blocked

    def hides(self, text: str) -> bool:
        return bool(self.matcher and self.matcher.rule_for(text) is not None)

    def unless_blocked(self, typed: str) -> Query | None:
        query, is_blocked = self.read(typed)
        return None if is_blocked or not query.words else query


_numbers = count()
_parsers = Memo[str, Parser](2)
_queries = Memo[tuple[str, str, int], tuple[Query, bool]](8)


def parser_of(rules: Rules, collection: str) -> Parser:
    parser = _parsers.get(collection)
    if not parser or parser.rules is not rules:
        parser = _parsers.keep(collection, Parser(rules, collection), 500)
    return parser
