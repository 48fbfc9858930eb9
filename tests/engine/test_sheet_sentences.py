"""Scores that are written as sentences, or are followed by one."""

import pytest

from bot.engine import registry

from .support import capture_error_message
from .test_handwritten_sheets import assert_fields_and_notes, parse_text


@pytest.mark.parametrize(
    "text",
    [
        "good audacity, fair daring. He boxes.",
        "great ferocity, good audacity, fair daring. luck 7",
        "great ferocity, fair daring. traits are ex boxer and never backs down",
        "Great: Flair. Fair: Daring, Audacity. He boxes.",
        "Flair is good and Daring is fair. He boxes.",
        "Luck 7. Flair Great. Daring Good. Traits: Sly",
        "DEX 65, Grit 40. HP 18",
        "Physical: STR 47. DEX 65 (quick). He boxes.",
        "Name: Holt, Jr, DEX 65. He boxes.",
        "Experience: Fair. Flair Great. Luck 7",
        "Flair Great. 3 sisters in Boston.",
        "Stats: DEX 65. He boxes.",
        "Notes: Tall\nSTR 30, CHA 44. He boxes.",
    ],
)
def test_a_period_after_a_score_is_a_line_break(text):
    assert parse_text(text) == parse_text(text.replace(". ", "\n"))


@pytest.mark.parametrize(
    ("text", "replies", "expected_fields", "expected_notes"),
    [
        ("STR 30, CHA 44. good at fishing", ["No"], "STR 30, CHA 44", ["good at fishing"]),
        ("Flair 6, fair darnig. He boxes.", ["The skill"], "Flair 6, Daring 4", ["He boxes."]),
        ("Flair 6, fair daring on a wire", ["The"], "Flair 6, Daring 4", ["fair daring on a wire"]),
        ("Flair is good and Daring is fair", [], "Flair 5, Daring 4", []),
        ("Good in Flair and fair in Daring", [], "Flair 5, Daring 4", []),
        ("Flair is good Daring is fair", [], "Flair 5, Daring 4", []),
        ("DEX (old) 65, Strength (STR) 40", [], "DEX 65, STR 40", ["DEX (old) 65"]),
        (
            "DEX 65\nHorse: STR 80, AGI 40. PER 50",
            ["No"],
            "DEX 65",
            ["Horse: STR 80, AGI 40. PER 50"],
        ),
        ("DEX 65\nBio\nGrew up, STR 20. Left.", [], "DEX 65", ["Bio", "Grew up, STR 20. Left."]),
        ("DEX 65\nBio: big, STR 80. Left.", [], "DEX 65", ["Bio: big, STR 80. Left."]),
        (
            "She is Great at Daring, Good at Flair and Fair at Ferocity",
            ["Yes"],
            "Daring 6, Flair 5, Ferocity 4",
            ["She is Great at Daring, Good at Flair and Fair at Ferocity"],
        ),
        ("DEX 65, Age (yrs) 34", [], "DEX 65", ["Age (yrs) 34"]),
        ("DEX 65, Str. 45 Agi. 50", [], "DEX 65, STR 45, AGI 50", []),
        ("DEX 65, friend of Dr. Who.", [], "DEX 65", ["friend of Dr. Who."]),
        ("DEX 65\n~~STR 40. AGI 50~~", [], "DEX 65", ["STR 40. AGI 50"]),
    ],
)
def test_a_sentence_is_parsed_or_kept(text, replies, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text, *replies), expected_fields, expected_notes)


def test_a_period_in_the_name_or_the_notes_is_content():
    notes = "His horse, STR 80. It bites.\nAGI 40. It is slow."
    parsed = parse_text(f"Name: Holt, Jr. the Bold\nDEX 65. Notes: {notes}")
    assert (parsed.name, parsed.sheet.notes) == ("Holt, Jr. the Bold", notes)


@pytest.mark.parametrize("text", ["DEX 6.5", "DEX 6. 5", "DEX 6.5. He boxes."])
def test_a_decimal_point_does_not_end_a_score(text):
    assert "I expected a stat and a number" in capture_error_message(parse_text, text)


def test_a_counter_name_that_resembles_two_scores_round_trips():
    parsed = parse_text('Flair 6\nCounters: "Ferocity Great and Daring" 5')
    exported = registry.format_sheet("Rex", parsed.sheet, parsed.counters)
    assert parse_text(exported, is_edit=True).counters == parsed.counters
