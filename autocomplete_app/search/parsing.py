"""Read typed texts with one collection's rules, language and synonyms."""

from ..memo import Memo
from ..snapshot import Rules
from ..text.forms import Catalogue, equal_forms
from ..text.language import language_of
from ..text.query import Query


class Parser:
    def __init__(self, rules: Rules, collection: str) -> None:
        self.rules = rules
        self.matcher = rules.matcher.within(collection) if rules.matcher else None
        self._language = language_of(rules.language_of(collection))
        self._synonyms = rules.synonyms_of(collection)

    def read(self, typed: str, match: str, catalogue: Catalogue) -> tuple[Query, bool]:
        """The query, and whether its text is blocked.

        Such a text is looked up as it stands: no form, mend or pair may lead round a rule.
        """
        query, language = Query.parse(typed, match), self._language
        if self.matcher is not None and any(map(self.hides, {typed, query.keys[0]})):
            return query._replace(forms=()), True
        if not query.words:
            return query, False
        forms = equal_forms(query.words, language, self._synonyms, catalogue)
        forms += query.forms
        return tuple.__new__(Query, (*query[:-2], forms, language)), False

    def hides(self, text: str) -> bool:
        return bool(self.matcher and self.matcher.rule_for(text) is not None)


_parsers = Memo[str, Parser](2)


def parser_of(rules: Rules, collection: str) -> Parser:
    parser = _parsers.get(collection)
    if not parser or parser.rules is not rules:
        parser = _parsers.keep(collection, Parser(rules, collection), 500)
    return parser
