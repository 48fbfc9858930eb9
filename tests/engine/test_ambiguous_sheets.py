"""Sheet text in which one entry, score or title may hold more than it seems to."""

import pytest

from bot.engine import registry

from .support import DEFAULT_RULES, GT
from .test_handwritten_sheets import assert_fields_and_notes, parse_text


@pytest.mark.parametrize(
    ("text", "reply", "expected_fields", "expected_notes"),
    [
        ("DEX 65; Skills: Axe, Bow and Sling", "2", "DEX 65; Skills: Axe, Bow, Sling", []),
        ("DEX 65; Skills: Hide and seek", "1", 'DEX 65; Skills: "Hide and seek"', []),
        ("DEX 65; Skills: Axe (spec) & Bow", "2", "DEX 65; Skills: Axe (spec), Bow", []),
        ("Flair 6; Traits: Sly / Bold / Rich", "3", "Flair 6; Traits: Sly, Bold, Rich", []),
        ("DEX 65; Skills: Running. Cooking.", "2", "DEX 65; Skills: Running, Cooking", []),
        (
            "DEX 65. Skills: axe, rifles. Has a dog.",
            "“rifles”",
            "DEX 65; Skills: axe, rifles",
            ["Has a dog."],
        ),
        ("DEX 65; Skills: Axe (spec) Bow (spec)", "2", "DEX 65; Skills: Axe x2, Bow x2", []),
        ("DEX 65\nskills axe, bow", "Yes", "DEX 65; Skills: axe, bow", []),
        (
            "DEX 65\nSkills:\n- Axe\n\nPet wolf\nSTR 70",
            "No",
            "DEX 65; Skills: Axe",
            ["Pet wolf", "STR 70"],
        ),
        ("Flair 6\nTraits\nSly\nStuff\nRope", "Keep", "Flair 6; Traits: Sly", ["Stuff", "Rope"]),
        ("STR: 50 + 5", "STR 55", "STR 55", ["STR: 50 + 5"]),
        ("DEX 60+5 (implant)", "DEX 60", "DEX 60", ["DEX 60+5 (implant)"]),
        ("DEX 60 - 5", "DEX 55", "DEX 55", ["DEX 60 - 5"]),
        ("STR 60 → 63", "STR 63", "STR 63", ["STR 60 → 63"]),
        ("STR 60 -> 63", "STR 60", "STR 60", ["STR 60 -> 63"]),
        ("DEX 60 (65 with implant)", "DEX 65", "DEX 65", ["DEX 60 (65 with implant)"]),
        ("Flair: Good (now Great)", "Flair Great", "Flair 6", ["Flair: Good (now Great)"]),
        ("DEX 65; Skills: Axe - old", "Trained", "DEX 65; Skills: Axe", ["Axe - old"]),
        ("DEX 65; Skills: Big game - deer", "One", 'DEX 65; Skills: "Big game - deer"', []),
        (
            "Flair 6\nTraits:\n- **Sly:** lies well\n- Bold (used)",
            "Yes",
            "Flair 6; Traits: Sly, Bold",
            ["Sly: lies well", "Bold (used)"],
        ),
        ("Flair 6; Traits: Rich (for now)", "No", 'Flair 6; Traits: "Rich (for now)"', []),
        ("I have a DEX 65 and a STR 40", "Yes", "DEX 65, STR 40", ["I have a DEX 65 and a STR 40"]),
        ("She is Great at Daring", "Yes", "Daring 6", ["She is Great at Daring"]),
        ("DEX 65; Skills: Axe (a) (b)", "Trained", "DEX 65; Skills: Axe", ["Axe (a) (b)"]),
        ("Name: Rex (he/him)\nDEX 65", "Rex", "DEX 65", ["Rex (he/him)"]),
        (
            "She is very much Great at Daring and Good at Flair.\nTraits: Sly",
            "Yes",
            "Daring 6, Flair 5; Traits: Sly",
            ["She is very much Great at Daring and Good at Flair."],
        ),
    ],
)
def test_two_interpretations_raise_one_question(text, reply, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text, reply), expected_fields, expected_notes)


def test_a_training_after_a_dash_is_not_part_of_the_name():
    parsed = parse_text("DEX 65\nSkills:\n- Army - category: swim, hide")
    assert_fields_and_notes(parsed, "DEX 65; Skills: Army (swim, hide)", [])


@pytest.mark.parametrize(
    ("text", "expected_fields", "expected_notes"),
    [
        ("DEX 65\nSkills:\n- Hide and seek", 'DEX 65; Skills: "Hide and seek"', []),
        ("DEX 65; Skills: none yet", "DEX 65", []),
        ("DEX 65; Skills: Axe, no social skills", "DEX 65; Skills: Axe", ["no social skills"]),
        ("Flair 6; Traits: No fear, etc.", "Flair 6; Traits: No fear", ["etc."]),
        ("Flair & Daring: Good", "Flair 5, Daring 5", []),
        ("Great - Flair\nFair - Daring, Audacity", "Flair 6, Daring 4, Audacity 4", []),
        ("Flair: Great!\nDaring is Good", "Flair 6, Daring 5", []),
        ("Great at Flair, good in Daring", "Flair 6, Daring 5", []),
        ("Flair Good (was Fair)", "Flair 5", ["Flair Good (was Fair)"]),
        ("Experience\nFair\nFlair\nGreat\nDaring:\n5", "Exp: Fair; Flair 6, Daring 5", []),
        ("DEX 65\nSkills - axe\nMoney - $240", "DEX 65; Skills: axe", ["Money - $240"]),
        ("Flair 6\nTRAITS\nSly\nGM NOTES\nOwes", "Flair 6; Traits: Sly", ["GM NOTES", "Owes"]),
        ("Sixth sense 40 DEX 65", "Sixth sense 40, DEX 65", []),
        ("Flair 6\nTraits:\nSly\nAge 30 Level 2", "Flair 6; Traits: Sly", ["Age 30 Level 2"]),
        ("Aud 4 / Dar 3 / Fer 6", "Audacity 4, Daring 3, Ferocity 6", []),
        (
            "Name:,Rex,,Player:,Sam\nSTATS,,,SKILLS,\nSTR,37,,Axe,Specialist\nDEX,53,,Bow,Trained",
            "STR 37, DEX 53; Skills: Axe (specialist), Bow",
            ["Player: Sam"],
        ),
        ("Born in 2041 on Mars\nDEX 65", "DEX 65", ["Born in 2041 on Mars"]),
        (
            "My character grew up in a circus and hates clowns\nDEX 65",
            "DEX 65",
            ["My character grew up in a circus and hates clowns"],
        ),
    ],
)
def test_one_interpretation_needs_no_question(text, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text), expected_fields, expected_notes)


@pytest.mark.parametrize(
    "text",
    ['DEX 65; Skills: "No skills", "Hide and seek"', 'Flair 6; Traits: "etc", "Rich & famous"'],
)
def test_the_edit_form_quotes_what_would_raise_a_question(text):
    sheet = parse_text(text).sheet
    assert parse_text(registry.format_sheet("Rex", sheet), is_edit=True).sheet == sheet


@pytest.mark.parametrize("lines", ["Great\nFlair\nGood\nDaring", "Flair\nDaring\nGreat\nGood"])
def test_a_value_on_its_own_line_is_not_joined_to_another_name(lines):
    assert list(parse_text(f"Ferocity 4\n{lines}").sheet.ranks) == ["Ferocity"]


@pytest.mark.parametrize("expected_name", ["Rex", "Rex (NPC)"])
def test_a_bracket_after_the_name_may_be_part_of_it(expected_name):
    assert parse_text("Name: Rex (NPC)\nDEX 65", expected_name).name == expected_name


def test_a_sentence_can_introduce_the_name():
    assert parse_text("My character is called Rex\nDEX 65").name == "Rex"


@pytest.mark.parametrize(
    ("title", "expected_notes"), [("Rex Holt, ex-marine", "Rex Holt, ex-marine"), ("Holt, Jr", "")]
)
def test_a_given_name_needs_no_question_about_the_title(title, expected_notes):
    parsed = registry.parse_sheet(f"{title}\nDEX 65", GT, DEFAULT_RULES, given_name="holt, jr")
    assert (parsed.sheet.notes, parsed.titles) == (expected_notes, [])
