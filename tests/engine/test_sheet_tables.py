"""Tables with several values in a row, and tables that are not one name and value per row."""

import pytest

from .support import capture_error_message, capture_prompt, list_labels
from .test_handwritten_sheets import assert_fields_and_notes, parse_text


@pytest.mark.parametrize(
    ("text", "expected_fields", "expected_notes"),
    [
        ("Stat,Dice,Value\nDEX,6,65", "DEX 65", ["DEX: Dice 6"]),
        ("Stat,Value,Dice,Adjusters\nDEX,65,6,5", "DEX 65", ["DEX: Dice 6, Adjusters 5"]),
        ("Stat,Dice,Total\nDEX,6,65", "DEX 65", ["DEX: Dice 6"]),
        ("Stat,Dice,Value\nDEX,6,65\nPSY,0,", "DEX 65", ["DEX: Dice 6", "PSY: Dice 0"]),
        ("Stat,Dice,Value\nDEX,6,64/65", "DEX 65", ["DEX: Dice 6", "DEX: 64/65"]),
        ("Stat,Dice\nDEX,6\nSkills,Axe", "System: GT; Skills: Axe", ["DEX: Dice 6"]),
        ("Stat,Base,Total\nDEX,65,65\nSTR,47,", "DEX 65, STR 47", []),
        ("| Stat | Dice | Score |\n|-|-|-|\n| DEX | 6 | 65 |", "DEX 65", ["DEX: Dice 6"]),
        ("#\tStat\tValue\n1\tDEX\t65", "DEX 65", ["DEX: 1"]),
        ("Skill,Uses,Rank\nOccult,2,Good", "Occult Good", ["Occult: Uses 2"]),
        ("Stats,Grit 40\nDEX,65", "Grit 40, DEX 65", []),
        ("Flair,Great,6\nDaring,5,Good", "Flair Great, Daring Good", []),
        ("DEX,65\nSkill,Training,Slots\nAxe,specialist,2", "DEX 65; Skills: Axe (spec)", []),
        (",STR,DEX\nDice,4,6\nValue,47,65", "STR 47, DEX 65", ["STR: Dice 4", "DEX: Dice 6"]),
        ("STR,47,,Skills\nDEX,65,,Axe\n,,,Bow", "STR 47, DEX 65; Skills: Axe, Bow", []),
        (
            "Stat,Value,Skill,Slots\nSTR,47,Axe,2\nDEX,65,Bow,",
            "STR 47, DEX 65; Skills: Axe (spec), Bow",
            [],
        ),
        ("Skill,Fair,Good,Great\nFlair,,,x\nDaring,,✓,", "Flair Great, Daring Good", []),
        ("DEX,65\nSkill,Specialist?\nAxe,TRUE\nBow,no", "DEX 65; Skills: Axe (spec), Bow", []),
    ],
)
def test_the_header_or_equal_values_decide(text, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text), expected_fields, expected_notes)


@pytest.mark.parametrize(
    ("text", "replies"),
    [
        ("Stat,Current,Max\nDEX,64,65\nHP,22,30", []),
        ("Stat\tMaximum\tNow\nDEX\t65\t64\nHP\t30\t22", []),
        ("Name,Current,Max\nDEX,64,65\nHP,22,30", []),
        ("Stat,Value,Max\nDEX,64,65\nHP,22,30", []),
        (",Stat,Current,Max\n,DEX,64,65\n,HP,22,30", []),
        ("Stat,Value,Remarks\nDEX,64/65,\n\nResource,Current,Max\nHP,22,30", []),
        (",DEX,HP\nCurrent,64,22\nMax,65,30", []),
        ("DEX,64,65\nHP,22,30", ["Current and maximum"]),
    ],
)
def test_current_and_maximum_columns_are_a_fraction(text, replies):
    parsed, expected = parse_text(text, *replies), parse_text("DEX: 64/65\nHP: 22/30")
    assert (parsed.sheet, parsed.counters) == (expected.sheet, expected.counters)


def test_a_full_counter_keeps_its_maximum():
    (counter,) = parse_text("Stat,Current,Max\nDEX,65,65\nHP,30,30").counters
    assert (counter.value, counter.maximum) == (30, 30)


@pytest.mark.parametrize(
    ("text", "reply", "expected_fields", "expected_notes"),
    [
        (
            "Stat,Base,Total\nDEX,60,65\nSTR,40,47",
            "Total",
            "DEX 65, STR 47",
            ["DEX: Base 60", "STR: Base 40"],
        ),
        ("Stat,Base,Total\nDEX,60,65", "Base", "DEX 60", ["DEX: Total 65"]),
        ("DEX,64,65\nSTR,45,47", "Column 3", "DEX 65, STR 47", ["DEX: 64", "STR: 45"]),
        ("STR,47\nDEX,64,65\nHP,2,3", "Keep", "STR 47", ["DEX: 64, 65", "HP: 2, 3"]),
        ("Skill,Old,New\nFlair,Good,Great", "New", "Flair Great", ["Flair: Old Good"]),
        ("Skill,Current,Max\nFlair,5,6", "Current", "Flair Good", ["Flair: Max 6"]),
        ("Skill,Rank,Score\nFlair,Great,5", "Score", "Flair Good", ["Flair: Rank Great"]),
        ("Stat,STR,DEX\nMay,40,65\nJune,47,65", "June", "STR 47, DEX 65", ["STR: May 40"]),
        (
            "DEX,65\nSkill,Old,New\nAxe,trained,specialist",
            "New",
            "DEX 65; Skills: Axe (spec)",
            ["Axe: Old trained"],
        ),
    ],
)
def test_different_values_raise_one_question(text, reply, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text, reply), expected_fields, expected_notes)


def test_the_question_shows_each_columns_value():
    assert list_labels(capture_prompt(parse_text, "Stat,Base,Bonus,Total\nDEX,60,5,65")) == [
        "Base: DEX 60",
        "Total: DEX 65",
        "Keep it in the notes",
    ]


@pytest.mark.parametrize(
    "text", ["Name,Ana,Ben\nFlair,Great,Poor", "Name,STR,DEX\nAna,40,70\nBen,65,35"]
)
def test_a_table_of_several_characters_is_rejected(text):
    assert "“Ana” and “Ben”. A sheet holds one" in capture_error_message(parse_text, text)


@pytest.mark.parametrize(
    "text",
    ["Name,Max\nDEX,65", "Name,Max,Player,Bob\nDEX,65,STR,47", "Name,STR,DEX\nMax,47,65\nHP,22"],
)
def test_a_name_is_not_a_column_heading(text):
    assert parse_text(text).name == "Max"


def test_an_unselected_value_does_not_become_a_counter():
    (counter,) = parse_text("DEX,65\nHP,22,30", "Column 2").counters
    assert counter.value == 22


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_form_response_can_start_with_several_unknown_columns(delimiter, quote):
    rows = ["Timestamp,Your name,Character name,STR,DEX", "2027/01/03,Priya,Nadia,38,57"]
    lines = (delimiter.join(quote + cell + quote for cell in row.split(",")) for row in rows)
    parsed = parse_text("\n".join(lines))
    assert parsed.name == "Nadia"
    assert_fields_and_notes(parsed, "STR 38, DEX 57", ["Timestamp: 2027/01/03", "Your name: Priya"])
