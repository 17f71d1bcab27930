from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from autocomplete_app import sync
from autocomplete_app.engine import engine
from autocomplete_app.models import Title
from autocomplete_app.text.folding import fold

AWKWARD = "ab -'&+#.%\t\n\x01\u200b\u0301ßİǆﬁ½™ﷺ¨ｶﾞ千각ำ्🎬"
characters = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0")
texts = st.text(characters, min_size=1, max_size=8).filter(str.strip)


@seed(1)
@settings(max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(texts, min_size=10, max_size=10))
def test_any_title_is_found_as_it_is_typed(app, titles):
    Title.objects.all().delete()
    stored = Title.objects.bulk_create(Title(title=title) for title in titles)
    for title in stored:
        for end in range(1, len(title.title) + 1):
            for found in engine.suggest(title.title[:end], limit=20):
                edges = [edge for span in found.highlight for edge in span]
                assert edges == sorted(set(edges))
                assert all(0 <= edge <= len(found.title) for edge in edges)
        if fold(title.title):
            assert title.pk in [found.id for found in engine.suggest(title.title, limit=20)], (
                title.title
            )
    assert sync.check() == []
