import io
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from autocomplete_app.files.rules import COLUMNS
from autocomplete_app.models import BlockRule, HistoryEntry, RuleImport, Title

pytestmark = pytest.mark.usefixtures("app")
LISTS = "language,term\nen,heck\nen,darn\nde,die\nde,HECK\n"


def blocklist(*args):
    output = io.StringIO()
    call_command("autocomplete_blocklist", *map(str, args), stdout=output, stderr=output)
    return output.getvalue()


@pytest.fixture
def load(tmp_path):
    def run(content, *flags):
        path = tmp_path / "rules.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return blocklist("import", path, *flags)

    return run


def terms():
    return list(BlockRule.objects.order_by("pk").values_list("term", flat=True))


def test_a_list_keeps_its_commas_and_no_empty_line_becomes_a_rule(load):
    output = load('\ufeffoh, "heck"\r\n\r\n*\r\n\u200b\r\ndarn*\r\nDarn*')
    assert terms() == ['oh, "heck"', "darn*"]
    assert "Line 3" in output
    assert "Line 4" in output


def test_every_wrong_line_is_named_and_nothing_is_imported(load):
    rows = 'term;exact;reason;expires_at;note\nok;;;;"a\nb"\na;maybe\nb;;rude\nc;;;soon\n...\nd\0\n'
    with pytest.raises(CommandError) as refusal:
        load(rows)
    for fault in ("4: exact", "5: reason", "6: expires_at", "7: term", "8: term"):
        assert f"Line {fault}" in str(refusal.value)
    assert not terms()


@pytest.mark.parametrize("content", [b"heck\n\xff", 'term\n"heck', "term\noh, heck"])
def test_a_broken_file_is_refused_with_its_line(load, content):
    with pytest.raises(CommandError, match="Line 2"):
        load(content)
    assert not terms()


def test_a_dry_run_shows_which_rules_hide_most(load):
    names = ["Die Hard", "Die Another Day", "Heck", "Dune"]
    Title.objects.bulk_create(Title(title=name, popularity=9 - n) for n, name in enumerate(names))
    output = load(LISTS, "--dry-run")
    assert "hide 3 of 4" in output
    assert output.index("2  die [de], such as Die Hard") < output.index("1  heck [en]")
    assert not terms()


def test_an_import_can_be_limited_to_languages_that_the_file_has(load):
    with pytest.raises(CommandError, match="fr"):
        load(LISTS, "--language", "en,fr")
    load(LISTS, "--language", "EN", "--reason", "hateful")
    assert terms() == ["heck", "darn"]
    assert {rule.reason for rule in BlockRule.objects.all()} == {"hateful"}


def test_undo_removes_one_batch_and_spares_older_rules(load):
    BlockRule.objects.create(term="heck")
    load(LISTS)
    assert "die" in blocklist("test", "Die Hard")
    blocklist("undo", RuleImport.objects.get().pk)
    assert terms() == ["heck"]
    assert "No rule" in blocklist("test", "Die Hard")
    assert HistoryEntry.objects.count() == 2
    with pytest.raises(CommandError, match="No import"):
        blocklist("undo", 999)


def test_an_export_reads_back_and_runs_no_formula(load):
    BlockRule.objects.create(term="=cmd()", note='+a,\n"b"', reason="violent", language="en")
    BlockRule.objects.create(term="ngủ", exact=True, exception=True, accents=True, enabled=False)
    BlockRule.objects.create(term="x*", expires_at=datetime(2999, 1, 2, 3, 4, tzinfo=UTC))
    before = list(BlockRule.objects.order_by("pk").values_list(*COLUMNS))
    exported = blocklist("export")
    assert "\n'=cmd()" in exported
    assert blocklist("export", "--format", "text").endswith("=cmd()\nx*\n")
    BlockRule.objects.all().delete()
    load(exported)
    assert list(BlockRule.objects.order_by("pk").values_list(*COLUMNS)) == before
