import io

import pytest

from autocomplete_app.files import Options, import_titles


@pytest.fixture
def load(db):
    """Import text or bytes as a file of that name, with options as keywords."""

    def load(content, name="titles.csv", **options):
        data = content.encode() if isinstance(content, str) else content
        return import_titles(io.BytesIO(data), Options(**options), name=name)

    return load
