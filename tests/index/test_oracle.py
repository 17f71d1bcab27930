import pytest

from autocomplete_app.index.redis import sorting, words

from .oracle import run_oracle


@pytest.mark.parametrize("partitions", [1, 3])
def test_lists_equal_brute_force_after_any_history(
    app, tiny_lists, settings, monkeypatch, partitions
):
    # Words are crowded at once, and are read in several pages.
    for name, value in {"FEW": 3, "PAGE": 3, "FIRST": 2, "DEEP": 5}.items():
        monkeypatch.setattr(words, name, value)
    # A rebuild sorts its members in several blocks.
    monkeypatch.setattr(sorting, "CHUNK", 3)
    monkeypatch.setattr(sorting, "BLOCK", 20)
    settings.AUTOCOMPLETE_PARTITIONS = partitions
    run_oracle(seed_value=partitions)
