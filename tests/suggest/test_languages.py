"""Words as people write them: numbers, camelCase, inflections, compounds and other scripts."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from autocomplete_app.engine import engine
from autocomplete_app.models import BlockRule, Collection, Synonym, Title

from .test_words import add, check_found, marked, names, packs, steps  # noqa: F401 (packs is a fixture)

pytestmark = pytest.mark.usefixtures("app")

# A title, and for each typed text the step that finds it and what is highlighted.
FOUND = {
    "getUserProfile": {"user": ("phrase", ["User"]), "profile get": ("words", ["get", "Profile"])},
    "HTTPResponse": {"response": ("phrase", ["Response"])},
    "Valve 00815": {"815": ("phrase", ["815"]), "valve 0815": ("words", ["Valve", "815"])},
    "Night Shift Episode 7": {"night shift episode 07": ("phrase", ["Night Shift Episode 7"])},
    "Plumber 5551234": {"1234": ("typo", ["5551234"])},
    "East 62 Street": {"east 62nd street": ("phrase", ["East 62 Street"])},
    "West 43rd Street": {"west 43 street": ("phrase", ["West 43rd Street"])},
    "Third Avenue Deli": {"3rd avenue deli": ("phrase", ["Third Avenue Deli"])},
    "5th Avenue Bakery": {"fifth avenue": ("phrase", ["5th Avenue"])},
    "Bamberger Straße": {"Bambergerstr.": ("typo", ["Bamberger Str"])},
    "Øl og Brød": {"oel": ("phrase", ["Øl"])},
    "Århus": {"aarh": ("phrase", ["Årh"])},
    "Москва": {"moskva": ("typo", ["Москва"]), "mosk": ("typo", ["Москва"])},
    "Samsung Galaxy": {"самсунг": ("typo", ["Samsung"]), "galaxy самсунг": ("typo", None)},
    "Plank 2x6": {"2 x 6": ("phrase", ["2x6"]), "2x6 plank": ("words", None)},
    "Drill 18-Volt": {"18v drill": ("words", None), "drill 18 volts": ("phrase", None)},
    "Ladder 8 ft.": {"8 foot ladder": ("words", ["Ladder", "8", "ft"])},
    "Case for Zeta 7/8": {"zeta 8 case": ("words", None), "7/8 case": ("words", ["Case", "7/8"])},
    "Hose 1½ in.": {"1 1/2 hose": ("words", ["Hose", "1½"]), "hose 1½": ("phrase", None)},
    "12 in. Pipe 1/2 in.": {"1/2 pipe": ("words", ["Pipe", "1/2"])},
    "Bolt M8 3/4 in.": {"m8 3/4 bolt": ("words", ["Bolt", "M8", "3/4"])},
    "Rug 9 ft. x 12 ft.": {"9x": ("words", None), "rug 9x": ("words", None)},
    "Blank DVD": {"dvds": ("phrase", ["DVD"])},
    "Toy Boxes": {"toy box ": ("phrase", ["Toy Boxes"])},
}


def test_each_way_to_write_a_word_finds_its_title(packs):  # noqa: F811
    check_found(FOUND)


def test_a_fraction_or_a_decimal_is_one_word():
    add(("Copper Pipe 1 in. x 20 ft.", 9), ("1/2 in. x 10 ft. Copper Pipe", 1))
    add(("1-1/2 in. Copper Pipe", 2), "Copper Pipe, 2 in.", "Rod 1.5 m", "Rod 15 m", "Rod 12 m")
    assert names("1/2 copper pipe")[0] == "1/2 in. x 10 ft. Copper Pipe"
    assert names("1 1/2 copper") == names("copper 1-1/2") == ["1-1/2 in. Copper Pipe"]
    assert steps("2 in")[0] == ("Copper Pipe, 2 in.", "phrase")
    assert (names("rod 1.5"), names("rod 15"), names("12")) == (
        ["Rod 1.5 m"],
        ["Rod 15 m"],
        ["Rod 12 m"],
    )


def test_a_size_is_its_numbers():
    add(("9 ft. x 12 ft. Wool Rug", 9), ("6 ft. x 8 ft. Wool Rug", 1), "Mat 6×8")
    assert names("6x8 wool rug") == names("6'x8' rug") == ["6 ft. x 8 ft. Wool Rug"]
    assert names("mat 6x8") == ["Mat 6×8"]


def test_a_capital_after_one_letter_begins_no_word():
    add("iPhone", "McDonald")
    assert names("phone", match="strict") == names("donald", match="strict") == []


def test_a_highlight_prefers_a_word_to_a_part_of_one():
    add("Galaxy S7 7 inch")
    assert engine.suggest("7")[0].highlight == [(10, 11)]


@pytest.mark.parametrize(
    ("title", "typed", "shown"),
    [
        ("น้ำดื่ม", "น", "น้ำ"),
        ("क्षमा", "क", "क्ष"),
        ("👨‍👩‍👧 Day", "👨", "👨‍👩‍👧"),
        ("👍🏽", "👍", "👍🏽"),
    ],
)
def test_a_highlight_ends_between_clusters(title, typed, shown):
    add(title)
    assert marked(typed) == [shown]


def in_language(code, *titles, **fields):
    Collection.objects.get_or_create(name=code, language=code)
    add(*titles, collection=code, **fields)


def test_inflections_are_those_of_the_collections_language(packs):  # noqa: F811
    in_language("de", "Haus am See", "Alte Häuser")
    in_language("ru", "Стул офисный")
    add("Haus am See", "Running Late", "Harris Tweed")
    assert sorted(names("häuser", collection="de")) == ["Alte Häuser", "Haus am See"]
    assert names("altes haus", collection="de") == ["Alte Häuser"]
    assert steps("стулья", collection="ru") == [("Стул офисный", "phrase")]
    assert steps("офисные стулья", collection="ru") == [("Стул офисный", "words")]
    for typed in ("häuser", "runs", "harry"):
        assert names(typed, match="strict") == [], typed


def test_a_new_language_holds_at_once(settings):
    settings.LANGUAGE_CODE = "de-at"
    Collection.objects.create(name="shop", language="en")
    add("Haus am See")
    add("Haus am See", collection="shop")
    assert (names("häuser"), names("häuser", collection="shop")) == (["Haus am See"], [])
    Collection.objects.update(language="")
    assert names("häuser", collection="shop") == ["Haus am See"]


def test_a_compound_is_found_by_its_end_whatever_else_matches(packs):  # noqa: F811
    titles = "Schuhe putzen", "Laufschuhe", "Rote Handschuhe", "Schuheinlage", "Fisch"
    in_language("de", *titles)
    in_language("en", *titles)
    assert sorted(names("schuhe", collection="de")) == sorted(titles[:4])
    assert names("schuhe rot", collection="de") == ["Rote Handschuhe"]
    assert "Fisch" not in names("sch", collection="de")
    assert names("schuhe", collection="en") == ["Schuhe putzen", "Schuheinlage"]


def test_a_synonym_with_a_language_holds_in_each_collection_of_it():
    Synonym.objects.create(words="sofa, couch", language="en")
    Synonym.objects.create(words="sofa, settee")
    Collection.objects.create(name="plain")
    for collection in ("", "plain"):
        add("Red Couch", "Red Settee", collection=collection)
    in_language("de", "Red Couch")
    assert sorted(names("sofa")) == ["Red Couch", "Red Settee"]
    assert (names("sofa", collection="plain"), names("sofa", collection="de")) == (
        ["Red Couch"],
        [],
    )
    with pytest.raises(ValidationError, match="default collection"):
        Synonym.objects.create(words="a1, b1", language="en", collection="plain")


def test_an_import_sets_the_language(tmp_path):
    (file := tmp_path / "titles.txt").write_text("Haus am See\n")
    for flags, cause in (
        (["--collection=a", "--language=German"], "code"),
        (["--language=de"], "default"),
    ):
        with pytest.raises(CommandError, match=cause):
            call_command("autocomplete_import", file, *flags)
    assert not Title.objects.exists()
    call_command("autocomplete_import", file, "--collection=a", "--language=de")
    call_command("autocomplete_import", file, "--collection=a")
    assert names("häuser", collection="a") == ["Haus am See"]


def test_no_stem_script_or_split_leads_round_a_rule():
    in_language("de", "Mist am Weg", "Pferdemist", "Mister Eins", "holeMistWagen")
    in_language("de", "Gabel", keywords="Mist|großeMistGabel")
    in_language("de", "Мист Бар")
    BlockRule.objects.create(term="mist")
    for typed in ("mist ", "Mist!", "miste ", "mists", "mistes weg", "мист weg", "mistt", "maw"):
        found = set(names(typed, collection="de"))
        assert found <= {"Pferdemist", "Mister Eins", "Мист Бар"}, typed
    # A blocked text itself is looked up as it stands.
    assert names("mist ", collection="de") == []
    assert names("hole", collection="de") == ["holeMistWagen"]
    assert names("gabel", collection="de") == ["Gabel"]


def test_english_plurals_count_in_every_language():
    for code in ("ru", "ja"):
        in_language(code, "Spare Battery")
        assert steps("batteries", collection=code) == [("Spare Battery", "phrase")]


def test_a_compound_is_found_by_an_inflection_of_its_end():
    in_language("de", "Laufschuh", "Handschuhe", "Haustür", "Kinderbuch")
    for typed in ("schuh", "schuhe"):
        assert sorted(names(typed, collection="de", match="strict")) == ["Handschuhe", "Laufschuh"]
    assert names("türen", collection="de") + names("bücher", collection="de") == [
        "Haustür",
        "Kinderbuch",
    ]


def test_a_whole_number_beats_the_start_of_a_fraction():
    add("Pipe 2 in. x 10 ft. in Copper", "Pipe 2.5 in Copper", "Pipe 2-1/2 in Copper", "Hose 1½")
    assert names("2 pipe")[0] == "Pipe 2 in. x 10 ft. in Copper"
    assert names("hose 11", match="strict") == []


def test_a_rule_takes_only_the_parts_of_words_that_it_blocks():
    add("Call 001488", "getUserProfile", keywords="darn")
    BlockRule.objects.bulk_create(BlockRule(term=term) for term in ("1488", "darn"))
    assert (names("1488"), names("call")) == ([], ["Call 001488"])
    assert names("user") == ["getUserProfile"]


def test_the_upgrade_folds_stored_fractions_again():
    add("Hose 1½")
    Title.unqueued.update(folded=b"hose 11 2 ")
    migration = import_module("autocomplete_app.migrations.0015_languages")
    state = MigrationLoader(connection).project_state()
    migration.refold_fractions(state.apps, SimpleNamespace(connection=connection))
    assert bytes(Title.objects.get().folded) == b"hose 1 1 2 "
