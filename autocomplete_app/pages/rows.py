"""Suggestions, made ready for a template."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urljoin

from ..search import Suggestion
from .query import Query


def web_address(link: str) -> str:
    """A title's link, with a relative one starting at the site's root. Empty if it is broken."""
    try:
        return link and urljoin("/", link)
    except ValueError:
        return ""


@dataclass(frozen=True)
class Row:
    suggestion: Suggestion
    query: Query
    # Its place among the results, from 1, or 0 in another list.
    position: int = 0

    @property
    def link(self) -> str:
        query = self.query
        return query.link("open", self.suggestion.id, picked=query.picked, position=self.position)

    @property
    def report_link(self) -> str:
        return self.query.link("report", self.suggestion.id, picked=self.query.picked)

    @property
    def image(self) -> str:
        return web_address(self.suggestion.image)

    @property
    def parts(self) -> Iterator[tuple[str, bool]]:
        """The title in pieces, each with whether it is highlighted."""
        title, done = self.suggestion.title, 0
        for start, end in self.suggestion.highlight:
            yield title[done:start], False
            yield title[start:end], True
            done = end
        yield title[done:], False
