import pytest

from autocomplete_app.index.redis import sorting

from .oracle import run_oracle


@pytest.mark.parametrize("partitions", [1, 3])
def test_lists_equal_brute_force_after_any_history(
    app, tiny_lists, tiny_packs, settings, monkeypatch, partitions
):
    # A rebuild sorts its members in several blocks.
    monkeypatch.setattr(sorting, "CHUNK", 3)
    monkeypatch.setattr(sorting, "BLOCK", 20)
    settings.AUTOCOMPLETE_PARTITIONS = partitions
    run_oracle(seed_value=partitions)
