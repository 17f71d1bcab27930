import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.management import call_command

from autocomplete_app import moderation
from autocomplete_app.engine import engine
from autocomplete_app.models import BlockRule, Pin, State, Title
from autocomplete_app.moderation import preview, rules, titles

pytestmark = pytest.mark.usefixtures("app")


@pytest.mark.parametrize("term", ["", "  ", "*", "* *", "\u200b", "*\u00ad*", "＊", "\u0301"])
def test_a_rule_that_would_match_everything_is_refused_on_every_path(term):
    kept = BlockRule.objects.create(term="heck")
    for write in (
        BlockRule(term=term).save,
        BlockRule(term=term, exact=True).save,
        lambda: BlockRule.objects.bulk_create([BlockRule(term=term)]),
        lambda: BlockRule.objects.update(term=term),
    ):
        with pytest.raises(ValidationError, match="everything"):
            write()
    assert list(BlockRule.objects.values_list("pk", "term")) == [(kept.pk, "heck")]


@pytest.mark.parametrize("term", ["!!!", "a" * 201])
def test_some_terms_can_only_be_exact_titles(term):
    with pytest.raises(ValidationError):
        BlockRule.objects.create(term=term)
    rule = BlockRule.objects.create(term=term, exact=True)
    assert engine.rule_for_text(term) == rule.pk


def test_every_write_of_a_rule_or_pin_raises_the_counter():
    title = Title.objects.create(title="Dune")
    writes = [
        lambda: BlockRule.objects.create(term="a"),
        lambda: BlockRule.objects.bulk_create([BlockRule(term="b")]),
        lambda: BlockRule.objects.update(enabled=False),
        lambda: BlockRule.objects.bulk_update(BlockRule.objects.all(), ["enabled"]),
        lambda: BlockRule.objects.first().delete(),
        lambda: BlockRule.objects.all().delete(),
        lambda: Pin.objects.create(text="a", title=title),
        lambda: Pin.objects.bulk_create([Pin(text="b", title=title)]),
        lambda: Pin.objects.update(text="c"),
        lambda: Pin.objects.first().delete(),
        title.delete,
    ]
    for write in writes:
        before = State.get().rules_version
        write()
        assert State.get().rules_version > before


def test_a_block_beats_a_pin():
    Title.objects.create(title="Dune", popularity=9)
    Title.objects.create(title="Heck").pins.create(text="du")
    assert [row.title for row in engine.suggest("du")] == ["Heck", "Dune"]
    BlockRule.objects.create(term="heck")
    assert [row.title for row in engine.suggest("du")] == ["Dune"]


def test_a_visitors_star_is_no_wildcard():
    rules.ensure(None, rules.rule_for_words("* heck*\u200b"))
    assert engine.rule_for_text("oh heck")
    assert not engine.rule_for_text("Checkout")


def test_a_title_that_no_rule_can_name_is_hidden_instead():
    titles.block_name(None, Title.objects.create(title="*"))
    assert Title.objects.get().hidden


def test_samples_are_added_once():
    moderation.add_samples()
    moderation.add_samples()
    assert BlockRule.objects.count() == 3
    assert engine.rule_for_text("darn it")
    assert not engine.rule_for_text("How to Darn Socks")


def test_the_group_holds_only_this_apps_permissions_and_keeps_a_sites_edits():
    group = Group.objects.get(name="Moderators")
    assert {held.content_type.app_label for held in group.permissions.all()} == {"autocomplete_app"}
    assert not group.permissions.filter(codename="delete_title")
    group.permissions.clear()
    call_command("migrate", verbosity=0)
    assert not group.permissions.all()


def test_a_preview_in_steps_ends_with_the_true_count_and_the_most_popular(monkeypatch):
    monkeypatch.setattr(preview, "_PAGE", 20)
    Title.objects.bulk_create(
        Title(title=f"{'Heck' if n % 2 else 'Fine'} {n}", popularity=n, hidden=n == 97)
        for n in range(100)
    )
    BlockRule.objects.create(term="heck 95", exception=True)
    draft = [BlockRule(term="heck")]
    step = preview.preview(draft, seconds=0)
    assert (step.scanned, step.total, step.titles[0].title) == (20, 99, "Heck 99")
    while step.next:
        step = preview.preview(draft, step.next, seconds=0)
    assert step.count == 48
    assert [title.popularity for title in step.titles] == [99, *range(93, 45, -2)]


def test_the_preview_of_a_saved_rule_or_exception_knows_the_purged_titles():
    Title.objects.bulk_create([Title(title="Darn It"), Title(title="Darn Socks")])
    rule = BlockRule.objects.create(term="darn")
    moderation.chores()
    assert preview.preview([rule]).count == 2
    back = preview.preview_exception(BlockRule(term="darn socks", exception=True))
    assert [title.title for title in back.titles] == ["Darn Socks"]
