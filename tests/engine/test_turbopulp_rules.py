"""TurboPulp's rolls and modifiers, and character creation and advancement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.conditions import clear_condition
from bot.engine.house_rules import HouseRules
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError
from bot.engine.turbopulp import Sheet, conditions, sheet_builder
from bot.engine.turbopulp.rules import RANKS, Rank, format_ranks
from bot.engine.turbopulp.skill_parser import parse_special_skills

from .support import (
    DEFAULT_RULES,
    FUZZ_SETTINGS,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_roller,
    make_sheet,
    plan_roll,
    run_with_replies,
)

RANK_LABELS = "Abysmal Terrible Poor Fair Good Great Superb Spectacular Legendary Mythical"
SKILLS = ["Audacity", "Daring", "Ferocity", "Flair", "Shenanigans", "Tinkering"]
SPREADS = {
    "Poor": "Great, Good, Fair",
    "Fair": "Great, Good, Fair, Fair",
    "Good": "Great, Good, Good, Fair, Fair",
    "Great": "Great, Great, Good, Good, Fair, Fair",
    "Superb": "Superb, Great, Great, Good, Good, Fair",
    "Spectacular": "Spectacular, Superb, Great, Great, Good, Good",
}


def roll_for_melody(*dice, text="flair"):
    return plan_roll(TURBOPULP, text, MELODY).check.roll_dice(make_roller(*dice))


def add_condition(skills, penalty=1, *replies, name="Wounded", sheet=MELODY):
    return run_with_replies(
        lambda answers: conditions.add_condition(
            sheet, name, skills, penalty, DEFAULT_RULES, answers
        ),
        *replies,
    )


def build_sheet(*replies):
    return run_with_replies(
        lambda answers: TURBOPULP.build_sheet("Melody", Sheet(), DEFAULT_RULES, answers), *replies
    )


def advance_character(sheet, *replies):
    return run_with_replies(
        lambda answers: sheet_builder.advance_character("Melody", sheet, DEFAULT_RULES, answers),
        *replies,
    )


def build_standard_sheet(experience):
    return build_sheet(experience, *SKILLS[: len(SPREADS[experience].split())])


def test_ranks_score_1_to_10():
    assert [plan_roll(TURBOPULP, rank).check.score for rank in RANK_LABELS.split()] == list(
        range(1, 11)
    )


@pytest.mark.parametrize(
    ("dice", "title", "successes"),
    [
        ((6, 6), "Strong Hit", 1),
        ((1, 1), "Strong Hit", 1),
        ((6, 7), "Weak Hit", 1),
        ((10, 1), "Weak Hit", 1),
        ((7, 7), "Miss", 0),
    ],
)
def test_a_score_meets_each_die_that_it_equals_or_beats(dice, title, successes):
    result = roll_for_melody(*dice)
    assert (result.title, result.successes) == (title, successes)


@pytest.mark.parametrize(("text", "score"), [("flair +9", 15), ("flair -9", -3)])
def test_the_score_is_not_clamped(text, score):
    assert plan_roll(TURBOPULP, text, MELODY).check.score == score


def test_the_score_breakdown_lists_each_adjustment():
    check = plan_roll(
        TURBOPULP, "flair +3", add_condition("flair", 2), spends=[Spend(EntryKind.FORWARD)]
    ).check
    assert check.score_breakdown == "Great 6 + 1 Forward − 2 Wounded + 3 = 8"


def test_only_a_characters_strong_hit_offers_forward_and_only_once():
    forward_result, spend = roll_for_melody(1, 1).take_forward()
    assert plan_roll(TURBOPULP, "daring", MELODY, spends=[spend]).check.score == 6
    for result in (
        forward_result,
        roll_for_melody(1, 9),
        roll_for_melody(9, 9),
        roll_for_melody(1, 1, text="great"),
    ):
        assert "once, from a Strong Hit" in capture_error_message(result.take_forward)


def test_a_one_off_ignores_the_sheet():
    plan = plan_roll(TURBOPULP, "great", add_condition("all"), spends=[Spend(EntryKind.FORWARD)])
    assert (plan.is_one_off, plan.updated_sheet, plan.check.score, plan.check.traits) == (
        True,
        None,
        6,
        (),
    )


@pytest.mark.parametrize(
    ("dice", "title", "offers_forward"), [((9, 9), "Weak Hit", False), ((1, 9), "Strong Hit", True)]
)
def test_a_trait_raises_the_outcome_one_step(dice, title, offers_forward):
    result, spend = roll_for_melody(*dice).use_trait("Pit fighter", MELODY, Balances())
    assert (result.title, result.offers_forward) == (title, offers_forward)
    assert plan_roll(TURBOPULP, "flair", MELODY, spends=[spend]).check.traits == (
        "Speaks with the dead",
    )


def test_a_trait_is_limited_to_once_per_scene_and_one_per_roll():
    trait_result, spend = roll_for_melody(9, 9).use_trait("Pit fighter", MELODY, Balances())
    assert "one Trait" in capture_error_message(
        trait_result.use_trait, "Speaks with the dead", MELODY, Balances()
    )
    assert "Miss or a Weak Hit" in capture_error_message(
        roll_for_melody(1, 1).use_trait, "Pit fighter", MELODY, Balances()
    )
    assert "this scene" in capture_error_message(
        roll_for_melody(9, 9).use_trait, "Pit fighter", MELODY, Balances((spend,))
    )
    assert "not on the sheet" in capture_error_message(
        roll_for_melody(9, 9).use_trait, "Lucky", MELODY, Balances()
    )


@pytest.mark.parametrize(
    ("skills", "replies", "flair_score", "daring_score"),
    [
        ("flair", [], 5, 5),
        ("Dar and fla.", [], 5, 4),
        ("daring/flair", [], 5, 4),
        ("all skills", [], 5, 4),
        ("none", [], 6, 5),
        ("", [["Daring"]], 6, 4),
        ("", [["Daring", "All skills"]], 5, 4),
        ("", [["No skills"]], 6, 5),
    ],
)
def test_a_condition_affects_some_skills_or_all_or_none(skills, replies, flair_score, daring_score):
    sheet = add_condition(skills, 1, *replies)
    assert [plan_roll(TURBOPULP, skill, sheet).check.score for skill in ("flair", "daring")] == [
        flair_score,
        daring_score,
    ]


def test_conditions_add_up_and_last_until_cleared():
    sheet = add_condition("all", 2, name="Tired", sheet=add_condition("flair"))
    assert plan_roll(TURBOPULP, "flair", sheet).check.score == 3
    assert clear_condition(clear_condition(sheet, "tir"), "WOUNDED") == MELODY


def test_invalid_conditions_are_rejected():
    wounded = add_condition("flair")
    assert "already has" in capture_error_message(
        add_condition, "all", name="wounded", sheet=wounded
    )
    assert "1 to 10" in capture_error_message(add_condition, "all", 0)
    assert "**Flair**" in capture_error_message(add_condition, "fliar")
    assert "**Wounded**" in capture_error_message(clear_condition, wounded, "wuonded")


@pytest.mark.parametrize("skill", ["Occult", "Psionics", "Eldritch Power"])
def test_a_special_skill_is_counted_and_still_rolls_past_its_limit(skill):
    first_plan = plan_roll(TURBOPULP, skill, MELODY)
    assert (first_plan.check.use_count, first_plan.spend) == (
        (1, 3),
        Spend(EntryKind.SKILL_USE, skill),
    )
    assert plan_roll(TURBOPULP, skill, MELODY, spends=[first_plan.spend] * 3).check.use_count == (
        4,
        3,
    )


@pytest.mark.parametrize("skill", ["Drudgery", *SKILLS])
def test_other_skills_have_no_limit(skill):
    plan = plan_roll(TURBOPULP, skill, MELODY)
    assert (plan.check.skill, plan.check.use_count, plan.spend) == (skill, None, None)


def test_a_table_names_its_own_special_skills_and_their_uses():
    rules = HouseRules(parse_special_skills("smoke and mirrors, OCCULT, occult"), special_uses=5)
    assert rules.special_skills == ("Smoke and mirrors", "Occult")
    assert plan_roll(TURBOPULP, "smoke and mirrors +1", MELODY, rules=rules).check.use_count == (
        1,
        5,
    )
    assert parse_special_skills("") == ("Drudgery",)


@pytest.mark.parametrize("name", ["Flair", "Great", "Very Good Magic", "Area 51", "all", "Notes"])
def test_a_special_skill_cannot_have_a_reserved_or_ambiguous_name(name):
    assert "can't name a special skill" in capture_error_message(parse_special_skills, name)


def test_an_unlisted_skill_is_poor_once_the_spread_is_complete():
    assert plan_roll(TURBOPULP, "audacity", MELODY).check.rank is Rank.POOR
    incomplete_sheet = make_sheet(TURBOPULP, "Flair Great, Daring Good")
    assert "Audacity" in capture_prompt(plan_roll, TURBOPULP, "audacity", incomplete_sheet).text


@pytest.mark.parametrize(
    ("text", "expected_warning"),
    [
        ("Flair Great, Daring Great, Ferocity Fair", "an extra Great; no Good"),
        ("Flair Great, Daring Good, Ferocity Fair, Tinkering Fair", "an extra Fair."),
        ("Flair Terrible", "Flair below Poor"),
        ("Occult Fair", "Occult starts above Poor"),
    ],
)
def test_a_sheet_that_deviates_from_the_rules_is_accepted_with_a_warning(text, expected_warning):
    (warning,) = make_sheet(TURBOPULP, text).list_warnings(DEFAULT_RULES)
    assert expected_warning in warning


@pytest.mark.parametrize(("experience", "spread"), SPREADS.items())
def test_the_builder_assigns_each_spread(experience, spread):
    sheet = build_standard_sheet(experience)
    assert (sheet.experience.label, format_ranks(sheet.ranks.values())) == (experience, spread)
    assert sheet.list_warnings(DEFAULT_RULES) == []


@pytest.mark.parametrize("experience", list(SPREADS)[:-1])
@FUZZ_SETTINGS
@given(rng=st.randoms(use_true_random=True))
def test_any_answers_advance_to_the_next_spread_and_lower_nothing(experience, rng):
    before, after = build_standard_sheet(experience), None
    answers = NO_ANSWERS
    while not after:
        try:
            after = sheet_builder.advance_character("Melody", before, DEFAULT_RULES, answers)
        except ChoiceRequiredError as choice:
            options = [option.value for option in choice.options if option.value != "swap"]
            answers = answers.with_answer(choice, [rng.choice(options)])
    assert after.experience == RANKS[experience] + 1
    assert format_ranks(after.ranks.values()) == SPREADS[after.experience.label]
    assert all(after.ranks[skill] >= rank for skill, rank in before.ranks.items())
    assert after.list_warnings(DEFAULT_RULES) == []


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ("Daring Good, Ferocity Fair, Tinkering Fair", "Great, Good, Fair, Fair, Fair"),
        ("Daring Great, Ferocity Good, Tinkering Fair", "Great, Great, Good, Fair, Fair"),
        ("Daring Great, Ferocity Fair", "Great, Great, Fair, Fair"),
    ],
)
def test_advancing_adds_to_a_sheet_that_has_an_extra_rank(ranks, expected):
    sheet = advance_character(make_sheet(TURBOPULP, f"Flair Great, {ranks}"), "Rise", "Audacity")
    assert (sheet.ranks["Audacity"], format_ranks(sheet.ranks.values())) == (Rank.FAIR, expected)


def test_the_highest_experience_offers_only_a_swap():
    assert list_labels(capture_prompt(advance_character, build_standard_sheet("Spectacular"))) == [
        "Swap two skills' ranks"
    ]


def test_two_skills_swap_ranks():
    sheet = advance_character(MELODY, "Swap", ["Flair", "Audacity"])
    assert (sheet.get_rank("Flair"), sheet.get_rank("Audacity")) == (Rank.POOR, Rank.GREAT)
    assert "change nothing" in capture_error_message(
        advance_character, MELODY, "Swap", ["Ferocity", "Tinkering"]
    )
