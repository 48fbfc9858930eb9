"""Parsing and resolution of the text after `/roll`."""

import pytest

from bot.engine.prompts import NO_ANSWERS
from bot.engine.turbopulp.rules import Rank

from .support import (
    DEFAULT_RULES,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_context,
    make_sheet,
    plan_roll,
)

INPUTS_BY_DESCRIPTION = {
    "Flair: Great 6": [
        "flair", "fla", " FLAIR. ", "Flair!", "ｆｌａｉｒ", "flair great", "great flair", "flair 6",
        "Flair: Great (6)", "flair-great", "flair at great", "roll flair", "flair check",
        "my flair", "Flair check.",
        "/roll skill: flair", "`flair`", "flair # +1 for style", "flair +1 -1", "fl\u200bair",
    ],
    "Flair: Great 6 + 1 = 7": [
        "Flair +1", "flair+1", "flair + 1", "+1 flair", "flair (+1)", "flair, +1", "flair plus one",
        "flair +2 -1", "flair ＋１", "flair\u00a0+1.",
    ],
    "Flair: Great 6 − 1 = 5": [
        "flair -1", "flair - 1 # off the chandelier", "flair+-1", "flair –1", "flair —1",
        "flair −1", "flair minus 1",
    ],
    "One-off: Great 6": ["great", "6", "gre"],
    "One-off: Fair 4": ["4"],
    "Eldritch Power: Poor 3": ["eld", "eldritch power", "Eldritch-Power", "eldritch p"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "description"),
    [
        (text, description)
        for description in INPUTS_BY_DESCRIPTION
        for text in INPUTS_BY_DESCRIPTION[description]
    ],
)
def test_equivalent_inputs_resolve_to_the_same_check(text, description):
    plan = plan_roll(TURBOPULP, text, MELODY)
    assert (plan.check.description, plan.updated_sheet) == (description, None)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "Say what to roll"),
        ("flair +1 +banana", "“banana”"),
        ("flair daring", "one skill"),
        ("+1", "one skill"),
        ("flair +", "no whole number"),
        ("flair +1.5", "no whole number"),
        ("flair +100", "limit is 99"),
        ("11", "1 to 10"),
        ("flair vs 5", "/gt"),
        ("2d10", "needs neither"),
        ("d20", "/dice"),
        ("flair good", "/character edit"),
    ],
)
def test_an_error_names_the_cause_and_shows_a_valid_example(text, expected_message):
    message = capture_error_message(plan_roll, TURBOPULP, text, MELODY)
    assert expected_message in message
    assert plan_roll(TURBOPULP, message.split("`")[1], MELODY).check.skill == "Flair"


@pytest.mark.parametrize(("text", "replies"), [("flair", ["Great"]), ("flair great", [])])
def test_a_new_rank_is_saved_to_the_sheet(text, replies):
    plan = plan_roll(TURBOPULP, text, None, *replies)
    assert (plan.check.score, plan.check.was_saved) == (6, True)
    assert plan.updated_sheet.ranks == {"Flair": Rank.GREAT}


def test_fair_may_be_a_typo_for_flair_only_with_a_sheet():
    assert plan_roll(TURBOPULP, "fair").is_one_off
    assert len(list_labels(capture_prompt(plan_roll, TURBOPULP, "fair", MELODY))) == 2
    assert plan_roll(TURBOPULP, "fair +1", MELODY, "Flair").check.score == 7
    assert plan_roll(TURBOPULP, "fair +1", MELODY, "A one-off").check.score == 5


def test_suggestions_complete_partial_text():
    assert list(TURBOPULP.suggest_rolls("f", make_context(MELODY))) == ["Ferocity", "Flair"]
    assert list(TURBOPULP.suggest_rolls("flair", make_context(MELODY))) == [
        "Flair",
        "Flair +1",
        "Flair -1",
    ]
    assert "Flair Great" in TURBOPULP.suggest_rolls("flair", make_context())


@pytest.mark.parametrize(("text", "expected"), [("fla + 1", "Flair +1"), ("sorc", "Sorcery")])
def test_a_call_is_normalized_against_the_party_sheets(text, expected):
    party_sheets = [
        make_sheet(TURBOPULP, f"Special: {name} Poor") for name in ("Sorcery", "SORCERY")
    ]
    assert TURBOPULP.plan_call(text, party_sheets, DEFAULT_RULES, NO_ANSWERS).text == expected


def test_a_call_cannot_set_everyones_rank():
    assert "own rank" in capture_error_message(
        TURBOPULP.plan_call, "flair great", [], DEFAULT_RULES, NO_ANSWERS
    )
