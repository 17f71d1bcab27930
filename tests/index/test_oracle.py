import pytest

from .oracle import run_oracle


@pytest.mark.parametrize("partitions", [1, 3])
def test_lists_equal_brute_force_after_any_history(app, tiny_lists, settings, partitions):
    settings.AUTOCOMPLETE_PARTITIONS = partitions
    run_oracle(seed_value=partitions)
