import gzip
import io
import re

import pytest
from django.core.management import CommandError, call_command

from autocomplete_app import sync
from autocomplete_app.models import Change, Search, Title
from autocomplete_app.operations import evaluation


@pytest.fixture
def run(app, tmp_path):
    for name, popularity in (("Kite", 1), ("Kite Bag", 30), ("Kitten", 20), ("C", 1), ("Oak", 1)):
        Title.objects.create(title=name, popularity=popularity, key=name.upper())
    Title.objects.create(title="Kit Secret", hidden=True)
    sync.catch_up()

    def run(content, *flags, name="log.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        call_command(
            "autocomplete_evaluate", tmp_path / name, *flags, stdout=(out := io.StringIO())
        )
        return re.sub(" +", " ", out.getvalue())

    return run


def test_figures_are_those_of_the_lists_and_nothing_changes(run):
    before = list(Title.objects.values()), Change.objects.count()
    log = "query,title,count\nkit,Kite Bag,4\nkit,kitten,2\nkit,Oak,1\nzzqq,Oak,3\n"
    assert run(log, "--misses", "1").splitlines() == [
        "Searches asked 10",
        "Title first 40.0% (4)",
        "Title in the top 5 60.0% (6)",
        "Mean reciprocal rank (MRR) 0.500",
        "Empty lists 30.0% (3)",
        "Only partial matches 0.0% (0)",
        "The commonest misses:",
        " 3 “zzqq” did not show “Oak”",
    ]
    assert (list(Title.objects.values()), Change.objects.count()) == before
    assert not Search.objects.exists()


def test_limit_and_match_are_those_of_the_lists(run):
    log = "query,title\nkit,Kitten\nbag,Kite Bag\n"
    assert "top 5 100.0%" in run(log)
    assert "(MRR) 0.500" in run(log, "--limit", "1")
    assert "Empty lists 50.0%" in run(log, "--match", "start")


def test_rows_that_cannot_be_asked_are_counted_and_named(run):
    out = run(f"query,title\noak,Oak\nkit,Kit Secret\nx,Elm\ny,Elm\noak,\n,Oak\n{'o' * 201},Oak\n")
    assert "Searches asked 1\n" in out
    assert "no title or key: 1\n" in out
    assert "200 characters: 2\n" in out
    assert "hidden: 3\n 2 “Elm”, first on line 4\n 1 “Kit Secret”, first on line 3\n" in out


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("log.csv", "\ufeffKey;Query\r\nKITTEN;kit\r\n", []),
        ("log.csv", "query,title,key\nkit,Its Old Name,KITTEN\n", []),
        ("log.csv.gz", gzip.compress(b"visitor,query,title\n1,kit,Kitten\n"), []),
        ("log.jsonl", '{"query": "kit", "title": "Kitten", "count": 1}\n', []),
        ("log.csv", "Term,SKU\nkit,KITTEN\n", ["--column", "query=Term", "--column", "key=SKU"]),
        ("log.tsv", "query\ttitle\nkit\tKitten\n".encode("utf-16"), ["--encoding", "utf-16"]),
    ],
    ids=["key", "renamed", "gzip", "json", "columns", "encoding"],
)
def test_a_log_is_read_as_it_was_saved(run, name, content, flags):
    assert "(MRR) 0.500" in run(content, *flags, name=name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,visitor\nkit,1\n", "needs the column query, and title or key"),
        ("title,key\nKite,KITE\n", "needs the column query, and title or key"),
        ("query,title,count\nkit,Kite,many\n", "Line 2: The count “many”"),
        ("query,title\nkit,Elm\n", "No search could be asked"),
    ],
)
def test_a_log_that_gives_no_figures_is_refused(run, content, message):
    with pytest.raises(CommandError, match=message):
        run(content)


def test_answers_from_sql_are_not_measured(run, redis_server, redis_only, monkeypatch):
    monkeypatch.setattr(evaluation, "INDEX_SECONDS", 0)
    redis_server.flushall()
    with pytest.raises(CommandError, match="The index is not answering"):
        run("query,title\nkit,Kite\n")
