"""Parsing and resolution of the text after `/gt`."""

import pytest

from bot.engine.balances import EntryKind, Spend
from bot.engine.gt.resolver import assign_stat
from bot.engine.gt.rules import Training

from .support import (
    GREGORY,
    GT,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_context,
    make_roller,
    make_sheet,
    plan_call,
    plan_roll,
    run_with_replies,
)

INPUTS_BY_DESCRIPTION = {
    "DEX, 6d10 vs 5": [
        "6d10 vs 5", "6D10 v 5", "6d10vs5", "6 d10 vs. 5", "6d vs 5", "6 vs 5", "6d10 diff 5",
        "6d10>=5", "6d10 ≥ 5", "6d10 @5", "6d10 5", "6 5", "6v5", "6d10 5+", "6d10 (vs 5)",
        "6 d 10 vs 5", "six dice against five", "6 dice, difficulty of 5", "6d10 target 5",
        "6d10 at difficulty 5", "6d10 vs. DC 5",
        "６ｄ１０ ｖｓ ５", "roll 6d10 vs 5", "/gt pool: 6d10 vs 5", "65 vs 5", "6d10 dex vs 5",
        "dex vs 5", "Dexterity vs 5.", "de vs 5", "dexvs5", "dex 5", "dex v/s 5", "vs 5 dex",
        "dex 65 vs 5", "dex65 5", "dex (65) vs 5", "65 dex vs 5", "dex 6d10 vs 5",
        "dex check vs 5", "dex trained vs 5", "dex vs 5 # vs 9", "6d10 t5", "6d10>=5f1",
        "6W10 vs 5", "6d10 t5 f1", "6d10 vs 5 dex", "my dex vs 5!", "dex vs 5 check.",
    ],
    "DEX + Glock 19, 6d10 vs 3 (specialist)": [
        "dex glock 19 vs 5", "dex + glock vs 5", "dex+glock19 5", "dex-glock vs 5", "dex glock 5",
        "dex (glock) vs 5", "dex with glock vs 5", "dex vs 5 using glock", "dex 65 glock 19 vs 5",
        "6d10 glock vs 5", "dex glock 19 (specialist) vs 5", "dex glockvs5",
        "glock dex vs 5", "glock 19 with dex vs 5", "dex vs 5 glock 19", "vs 5 dex glock",
        "dex vs 5 with my glock!",
    ],
    "DEX, 6d10 vs 3 (specialist)": ["6d10 specialist vs 5", "dex vs 5 spec", "dex specialised 5"],
    "DEX, 6d10 vs 7 (novice)": ["dex novice vs 5"],
    "DEX, 6d10 vs 9 (untrained)": ["dex untrained vs 5", "dex untr vs 5", "dex unskilled vs 5"],
    "DEX + sniping, 6d10 vs 7 (related)": ["dex sniping (related) 5", "dex related sniping vs 5"],
    "STR, 4d10 vs 10": ["strength vs 10", "4d 10", "str at ten"],
    "1d10 vs 5": ["d10 vs 5", "1 vs 5"],
    "50d10 vs 5": ["50d10 vs 5", "509 vs 5"],
}  # fmt: skip

EDGE_CASE_SKILLS = [
    "AK47", "Area 5", "3D Printing", "50 Cal", "C#", "Pistol #2", "Man vs Wild", "Spy vs 5",
    "Search and Rescue", "Shooting at Night", "Special Forces", "Untrained Combat", "Barrel Roll",
    "Strength Training", "剣道", "Стрельба", "O'Malley's Trick", "Catch-22", "🔫", "1911",
]  # fmt: skip
EDGE_CASE_SHEET = make_sheet(
    GT, "DEX 65, Street Smarts 41; Skills: " + ", ".join(f'"{name}"' for name in EDGE_CASE_SKILLS)
)


@pytest.mark.parametrize(
    ("text", "description"),
    [
        (text, description)
        for description in INPUTS_BY_DESCRIPTION
        for text in INPUTS_BY_DESCRIPTION[description]
    ],
)
def test_equivalent_inputs_resolve_to_the_same_check(text, description):
    plan = plan_roll(GT, text, GREGORY)
    assert (plan.check.description, plan.updated_sheet) == (description, None)


@pytest.mark.parametrize("skill", EDGE_CASE_SKILLS)
def test_a_skill_may_be_any_text(skill):
    for template in ("dex {} vs 6", "dex + {} 6", "6d10 {} vs 6 # note", "street smarts {} @6"):
        check = plan_roll(GT, template.format(skill.lower()), EDGE_CASE_SHEET).check
        assert (check.skill, check.difficulty) == (skill, 6)
    assert "difficulty" in capture_prompt(plan_roll, GT, f"dex {skill}", EDGE_CASE_SHEET).text


@pytest.mark.parametrize(
    ("text", "skill"), [("3d", "3D Printing"), ("50 c", "50 Cal"), ("o’mal", "O'Malley's Trick")]
)
def test_an_edge_case_skill_matches_by_prefix(text, skill):
    assert plan_roll(GT, f"dex {text} vs 6", EDGE_CASE_SHEET).check.skill == skill


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "Say what to roll"),
        ("vs 5", "begin with a stat"),
        ("9999999d10 vs 5", "limit is 50 dice"),
        ("51d10 vs 5", "limit is 50 dice"),
        ("510 vs 5", "limit is 509"),
        ("agi 510 vs 5", "limit is 509"),
        ("0d10 vs 5", "at least one die"),
        ("agi 7 vs 5", "no dice"),
        ("6d6 vs 5", "“6d6”"),
        ("6d10 vs 11", "“11”"),
        ("6d10 vs 0", "1 to 10"),
        ("6d10 vs 5.5", "“5.5”"),
        ("6d10 vs hard", "“hard”"),
        ("dex vs 5 vs 6", "two difficulties"),
        ("6d10+1 vs 5", "no modifiers"),
        ("dex - 1", "no modifiers"),
        ("dex + 1", "no modifiers"),
        ("dex glock +1 vs 5", "no modifiers"),
        ("dex 70 vs 5", "/character edit"),
        ("dex 5d10 vs 5", "gives 6 dice"),
        ("6d10! vs 5", "don't explode"),
        ("6d10 <= 5", "never below"),
        ("dex -1d6 vs 5", "d10s"),
        ("6.5 vs 5", "not a whole number"),
        ("dex vs 5/6", "“6”"),
        ("dex " + "x" * 61 + " vs 5", "limit is 60"),
    ],
)
def test_an_error_names_the_cause_and_shows_a_valid_example(text, expected_message):
    message = capture_error_message(plan_roll, GT, text, GREGORY)
    assert expected_message in message
    assert plan_roll(GT, message.split("`")[1], GREGORY).check.pool == 6


@pytest.mark.parametrize("text", ["dex", "6d10", "dex vs", "dex 65", "dex running"])
def test_a_missing_difficulty_raises_a_prompt(text):
    assert list_labels(capture_prompt(plan_roll, GT, text, GREGORY)) == [
        str(n) for n in range(1, 11)
    ]
    assert plan_roll(GT, text, GREGORY, "7").check.difficulty == 7


@pytest.mark.parametrize("number", [10, 19])
def test_10_to_19_could_be_dice_or_a_stat(number):
    assert plan_roll(GT, f"{number} vs 5", None, f"{number} dice").check.pool == number
    assert plan_roll(GT, f"{number} vs 5", None, "A stat").check.pool == 1


UNLISTED_LABELS = ["Related (+2)", "Untrained (+4)"]
ADDING_LABELS = ["Trained (+0), and add it to my sheet", "Specialist (-2), and add it to my sheet"]


@pytest.mark.parametrize(
    ("skill", "expected"),
    [
        ("sniping", [*UNLISTED_LABELS, *ADDING_LABELS]),
        ("str", UNLISTED_LABELS),
        ("glokc", ["Glock 19", *UNLISTED_LABELS, *ADDING_LABELS]),
        ("glock 17", ["Glock 19", *UNLISTED_LABELS, *ADDING_LABELS]),
        ("s", ["swimming", "sneaking", *UNLISTED_LABELS, *ADDING_LABELS]),
        ("specailist", ["Specialist (-2)", *UNLISTED_LABELS]),
    ],
)
def test_an_unknown_skill_is_never_guessed(skill, expected):
    prompt = capture_prompt(plan_roll, GT, f"dex {skill} vs 5", GREGORY)
    assert skill in prompt.text
    assert list_labels(prompt) == [*expected, f"A note: “{skill}”"]


def test_the_answer_about_a_skill_sets_the_training():
    assert plan_roll(GT, "dex glokc vs 5", GREGORY, "Glock").check.training is Training.SPECIALIST
    assert plan_roll(GT, "dex sniping vs 5", GREGORY, "Untrained").check.difficulty == 9


@pytest.mark.parametrize(
    ("text", "replies", "expected_stats"),
    [
        ("agility 52 vs 5", [], {"AGI": 52}),
        ("agi vs 5", ["52"], {"AGI": 52}),
        ("Street Smarts 52 vs 5", ["A new stat"], {"Street Smarts": 52}),
        ("Luck vs 5", ["５２."], {"Luck": 52}),
        ("agilty 52 vs 5", ["AGI"], {"AGI": 52}),
        ("Dux 52 vs 5", ["A new stat"], {"Dux": 52}),
    ],
)
def test_a_new_stat_is_saved_to_the_sheet(text, replies, expected_stats):
    plan = plan_roll(GT, text, GREGORY, *replies)
    assert (plan.check.pool, plan.check.was_saved) == (5, True)
    assert plan.updated_sheet.stats == GREGORY.stats | expected_stats


def test_a_name_and_a_number_may_be_a_skill():
    plan = plan_roll(GT, "colt 45 vs 5", GREGORY, "A skill", "DEX", "Untrained")
    assert (plan.check.skill, plan.updated_sheet) == ("colt 45", None)


def test_a_mistyped_stat_prompts_with_the_most_similar_name():
    assert "“dxe”" in capture_prompt(plan_roll, GT, "dxe vs 5", GREGORY).text
    plan = plan_roll(GT, "dxe vs 5", GREGORY, "DEX")
    assert (plan.check.stat.name, plan.updated_sheet) == ("DEX", None)


@pytest.mark.parametrize("value", [65, 64, 63])
def test_a_value_lowered_by_burns_matches_the_stat(value):
    spends = [Spend(EntryKind.BURN, "DEX", 2)]
    for text in (f"dex {value} vs 5", f"{value} vs 5"):
        assert str(plan_roll(GT, text, GREGORY, spends=spends).check.stat) == "DEX 63"


def roll_and_assign_stat(sheet, name="", *replies):
    result = plan_roll(GT, "6d10 vs 7", sheet).check.roll_dice(make_roller(7, 6, 5, 4, 2, 2))
    assert result.open_offers == {}
    return run_with_replies(
        lambda answers: assign_stat(result, make_context(sheet, answers=answers), name), *replies
    )


def test_bare_dice_that_match_several_stats_can_be_assigned_one():
    sheet = GREGORY.with_stat("INT", 61)
    assert plan_roll(GT, "6d10 vs 7", sheet).check.candidates == ("DEX", "INT")
    result, updated_sheet = roll_and_assign_stat(sheet, "INT")
    assert (list(result.open_offers), updated_sheet) == ([1], None)


def test_bare_dice_with_no_sheet_can_be_given_a_stat():
    result, updated_sheet = roll_and_assign_stat(None, "", ["dexterity", "65"])
    assert (list(result.open_offers), updated_sheet.stats) == ([1, 2], {"DEX": 65})


@pytest.mark.parametrize(
    ("form_values", "expected_message"),
    [(["dex", "75"], "7 dice, not 6"), (["dex", ""], "60 to 69"), (["dex", "lots"], "60 to 69")],
)
def test_a_stat_assigned_after_the_roll_must_match_the_pool(form_values, expected_message):
    assert expected_message in capture_error_message(roll_and_assign_stat, None, "", form_values)


def test_a_roll_keeps_its_stat_once_points_are_burned():
    context = make_context(GREGORY.with_stat("INT", 61))
    result, _ = roll_and_assign_stat(context.sheet, "DEX")[0].burn_adjusters(
        1, context.sheet, context.balances
    )
    assert "settled" in capture_error_message(assign_stat, result, context, "INT")


def normalize_call(text, *replies):
    return plan_call(GT, text, [GREGORY, EDGE_CASE_SHEET], *replies).text


@pytest.mark.parametrize(
    ("text", "replies", "expected"),
    [
        ("dexterity 5", [], "DEX vs 5"),
        ("dex", ["7"], "DEX vs 7"),
        ("dex vs", ["7"], "DEX vs 7"),
        ("dxe glock vs 5", ["DEX"], "DEX glock vs 5"),
        ("dex area 5", ["7"], "DEX Area 5 vs 7"),
        ("dex 50 cal vs 5", [], "DEX + 50 Cal vs 5"),
        ("street smarts vs 5", [], "Street Smarts vs 5"),
        ("15 vs 5", ["15 dice"], "15d10 vs 5"),
        ("65 untrained vs 5", [], "65 untrained vs 5"),
    ],
)
def test_a_call_normalizes_to_unambiguous_text(text, replies, expected):
    assert normalize_call(text, *replies) == expected


def test_a_call_cannot_set_everyones_stat():
    assert "own stat" in capture_error_message(normalize_call, "dex 65 vs 5")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "STR"),
        ("d", "DEX"),
        ("dex gl", "dex Glock 19"),
        ("dex un", "dex untrained"),
        ("dex v", "dex vs 5"),
        ("6d10", "6d10 vs 5"),
    ],
)
def test_suggestions_complete_partial_text(text, expected):
    assert expected in list(GT.suggest_rolls(text, make_context(GREGORY)))
