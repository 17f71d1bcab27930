import pytest

from benchmarks.replay import read_log, replay


@pytest.mark.parametrize(("learn", "mean"), [(False, 14 / 8), (True, 12 / 8)])
def test_a_replay_counts_the_keys_until_a_title_is_among_five(app, tmp_path, learn, mean):
    # Five titles stand before "Tez", which needs "tez" in full until it has been picked.
    # From then on it is "Tea 5" that needs three keys.
    titles = ["Tez", "Tez", "Tez", "Tea 1", "Tea 2", "Tea 3", "Tea 4", "Tea 5"]
    rows = [f"2030-01-01T12:00:0{n}Z,{title}" for n, title in enumerate(titles)]
    (tmp_path / "log.csv").write_text("\n".join(["timestamp,title", *reversed(rows)]))
    assert replay(read_log(tmp_path / "log.csv"), learn=learn) == {"start": mean, "words": mean}


def test_a_bad_log_is_refused_by_its_line(tmp_path):
    (tmp_path / "log.csv").write_text("timestamp,title\n2030-01-01,Dune\nyesterday,Dune\n")
    with pytest.raises(ValueError, match="Line 3"):
        read_log(tmp_path / "log.csv")
