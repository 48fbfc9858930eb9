"""`/counter`'s text, and counters in sheet text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine import limits, registry
from bot.engine.counters import Counter, Refill, apply_change

from .support import (
    DEFAULT_RULES,
    FUZZ_SETTINGS,
    GREGORY,
    GT,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    run_with_replies,
)
from .test_roll_properties import NOISE, generate_roll, iter_outcomes

COUNTERS = [
    Counter("Luck", 6, 7, Refill.CHAPTER),
    Counter("HP", 22, 30),
    Counter("XP", 2),
    Counter("Glock 19", 15, 17),
    Counter("Ammo Rifle", 9),
    Counter("Ammo Pistol", 9),
]


def change_counter(text, *replies, counters=COUNTERS, refill=None, system=TURBOPULP.name):
    return run_with_replies(
        lambda answers: apply_change(text, counters, refill, system, answers), *replies
    )


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["luck -1", "LUCK-1", "luck − 1", "-1 luck", "luck minus one", "lu -1", "luck: 5"],
            "Luck 5/7 (chapter)",
        ),
        (["luck 8", "luck=8", "8 luck", "set luck to 8"], "Luck 8/8 (chapter)"),
        (["hp 25", "hp +3", "hp 25/30", "hp 25 / 30", "hp 25 out of 30", "25/30 hp"], "HP 25/30"),
        (["xp +2", "xp 4", "xp4", "xp plus 2."], "XP 4"),
        (["glock 19 -1", "glock -1", "glock 19 14"], "Glock 19 14/17"),
        (["gold 1,200", "gold 1200"], "Gold 1200"),
        (["target 5"], "Target 5"),
        (["mp 0/4"], "MP 0/4"),
        (["9mm rounds 30"], "9mm rounds 30"),
        (['"ammo" 3'], "ammo 3"),
    ],
)
def test_equivalent_texts_give_the_same_counter(texts, expected):
    for text in texts:
        change = change_counter(text)
        assert (change.after.format_text(), change.excess) == (expected, 0), text


@pytest.mark.parametrize(("text", "value", "excess"), [("hp -26", 0, 4), ("hp +10", 30, 2)])
def test_a_change_stops_at_a_bound_and_reports_the_excess(text, value, excess):
    assert change_counter(text) == (COUNTERS[1], Counter("HP", value, 30), excess)


@pytest.mark.parametrize("text", ["luck remove", "remove luck", "Luck DELETE"])
def test_a_counter_is_removed(text):
    assert change_counter(text) == (COUNTERS[0], None, 0)


@pytest.mark.parametrize(
    ("system", "refill", "expected"),
    [
        (TURBOPULP.name, None, "Luck 7/7 (chapter)"),
        (TURBOPULP.name, Refill.NEVER, "Luck 7"),
        (GT.name, None, "Luck 7"),
        ("", Refill.SCENE, "Luck 7/7 (scene)"),
    ],
)
def test_only_turbopulp_luck_refills_by_default(system, refill, expected):
    change = change_counter("luck 7", counters=[], refill=refill, system=system)
    assert (change.before, change.after.format_text()) == (None, expected)


def test_a_name_alone_changes_only_the_refill():
    assert change_counter("glock 19", refill=Refill.SCENE).after == Counter(
        "Glock 19", 15, 17, Refill.SCENE
    )


def test_a_change_to_an_unknown_name_prompts():
    assert list_labels(capture_prompt(change_counter, "lukc -1"))[0] == "Luck"
    assert change_counter("lukc -1", "Luck").after.value == 5
    assert change_counter("threat +2", "A new") == (None, Counter("Threat", 2), 0)
    assert change_counter("mana -2", "A new", "5/9") == (None, Counter("Mana", 3, 9), 0)
    assert "like `7`" in capture_error_message(change_counter, "mana -2", "A new", "lots")


@pytest.mark.parametrize("text", ["lukc 3", "my luck 3"])
def test_setting_a_near_name_prompts(text):
    assert change_counter(text, "Luck").after.format_text() == "Luck 3/7 (chapter)"


def test_setting_a_prefix_of_a_name_prompts():
    assert change_counter("glock 3", "Glock 19").after == Counter("Glock 19", 3, 17)
    assert change_counter("glock 3", "A new") == (None, Counter("Glock", 3), 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ammo -1", "could be"),
        ("ammo 3", "could be"),
        ("luck", "no value"),
        ("mana remove", "no counter"),
        ("hp 31", "maximum of 30"),
        ("hp 40/30", "maximum of 30"),
        ("xp 1000001", "1,000,000"),
        ("xp +1000000", "1,000,000"),
        ("luck 1.5", "whole number"),
        ("luck --1", "one sign"),
        ("hp -3/30", "one number"),
        ("hp 1/2/3", "one number"),
        ("hp -1 -2", "one number"),
        ("7", "one number"),
        ("", "one number"),
        ("a" * 61 + " 1", "60"),
    ],
)
def test_an_error_names_its_cause(text, cause):
    assert cause in capture_error_message(change_counter, text)


def test_the_counter_limit_blocks_only_new_counters():
    counters = [Counter(f"Clock {letter}", 1) for letter in "ABCDEFGHIJKLMNOPQRST"]
    assert "20 counters" in capture_error_message(change_counter, "xp 1", counters=counters)
    assert change_counter("clock t 3", counters=counters).after.value == 3


@FUZZ_SETTINGS
@given(
    text=generate_roll(
        ["luck", "hp", "mana", "glock", ""], ["-", "+", "7", "40", "/", "remove", "19", *NOISE]
    ),
    refill=st.sampled_from([None, *Refill]),
)
def test_any_text_gives_a_valid_counter_an_error_or_a_prompt(text, refill):
    for change in iter_outcomes(lambda a: apply_change(text, COUNTERS, refill, TURBOPULP.name, a)):
        assert change.before in [*COUNTERS, None]
        if counter := change.after:
            maximum = limits.MAX_COUNTER_VALUE if counter.maximum is None else counter.maximum
            assert 0 <= counter.value <= maximum
            assert counter.maximum is not None or counter.refill is Refill.NEVER


@pytest.mark.parametrize(
    ("game", "text", "expected_counters", "expected_notes"),
    [
        (GT, "DEX 65\nCounters: Luck 6/7 (chapter), XP 2", ["Luck 6/7 (chapter)", "XP 2"], ""),
        (GT, "DEX 65; Counters: HP: 22/30, Gold 1,200", ["HP 22/30", "Gold 1200"], ""),
        (GT, "Counters\nHP: 22/30\nArrows: 30\nDEX 65", ["HP 22/30", "Arrows 30"], ""),
        (GT, "DEX 65\nLuck: 3\nHP: 22/30\nAge: 34", ["Luck 3", "HP 22/30"], "Age: 34"),
        (GT, "DEX,65\nHP,22/30\nMana,4/9", ["HP 22/30", "Mana 4/9"], ""),
        (GT, "DEX 65\nLuck: 30\nBorn: 3/4", [], "Born: 3/4"),
        (GT, "DEX 65\nHP: 22/30\nHP: 40/30", ["HP 22/30"], "HP: 40/30"),
        (GT, "DEX 65\nNotes: Tall\nHP: 22/30", [], "Tall\nHP: 22/30"),
        (TURBOPULP, "Flair 6\nLuck: 3, XP: 2", ["Luck 3/3 (chapter)", "XP 2"], ""),
    ],
)
def test_counters_are_read_from_sheet_text(game, text, expected_counters, expected_notes):
    parsed = registry.parse_sheet(text, game, DEFAULT_RULES)
    assert [counter.format_text() for counter in parsed.counters] == expected_counters
    assert parsed.sheet.notes == expected_notes


def test_numbers_of_another_creature_stay_in_the_notes():
    text = "DEX 65\n## Horse\nSTR 80\nHP: 20"
    parsed = run_with_replies(lambda a: registry.parse_sheet(text, GT, DEFAULT_RULES, a), "No")
    assert (parsed.counters, parsed.sheet.notes) == ([], "Horse\nSTR 80\nHP: 20")


@pytest.mark.parametrize(
    ("items", "cause"), [("Luck", "like"), ("XP 1, xp 2", "twice"), ("HP 4/3", "maximum")]
)
def test_an_invalid_listed_counter_is_reported_with_its_line(items, cause):
    text = f"DEX 65\nCounters: {items}"
    message = capture_error_message(registry.parse_sheet, text, GT, DEFAULT_RULES)
    assert message.startswith("Line 2")
    assert cause in message


def test_counters_count_toward_the_sheet_length():
    name = "a" * (limits.MAX_SHEET_LENGTH - len(registry.format_sheet("a", GREGORY)))
    registry.check_sheet_length(name, GREGORY)
    assert "4,000" in capture_error_message(registry.check_sheet_length, name, GREGORY, COUNTERS)
