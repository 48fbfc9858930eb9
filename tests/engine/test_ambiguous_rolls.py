"""Typos, trailing words and edited suggestions in a game's roll."""

import pytest

from bot.engine.gt.rules import Training
from bot.engine.parsing.suggestions import format_suggestion_label, strip_suggestion
from bot.engine.turbopulp.rules import Rank

from .support import (
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    list_labels,
    make_sheet,
    plan_call,
    plan_roll,
)

GLOCK = "DEX + Glock 19, 6d10 vs 3 (specialist)"
PLAIN_DEX = "DEX, 6d10 vs 5"


@pytest.mark.parametrize(
    ("text", "replies", "description", "note"),
    [
        ("dxe glock 19 vs 5", ["DEX"], GLOCK, ""),
        ("dexterty glock vs 5", ["DEX"], GLOCK, ""),
        ("glock vs 5", ["DEX"], GLOCK, ""),
        ("glock 19 vs 5 # aimed", ["DEX"], GLOCK, "aimed"),
        ("roll for dex vs 5", [], PLAIN_DEX, ""),
        ("dex vs 5 to clear the fence", [], PLAIN_DEX, "to clear the fence"),
        ("dex vs 5 clear the fence! # now", ["A note"], PLAIN_DEX, "clear the fence! now"),
        ("6d10 for the win vs 5", ["A note"], PLAIN_DEX, "for the win"),
        ("dex glock vs 5 through the keyhole", [], GLOCK, "through the keyhole"),
        ("dex glock vs 5 with advantage", ["A note"], GLOCK, "with advantage"),
        ("dex vs 5 to fire my glock", ["Glock 19"], GLOCK, "to fire my glock"),
        ("dex shoot at 3 guards", ["A note", "5"], PLAIN_DEX, "shoot at 3 guards"),
        ("dex running vs 5 untrained", [], "DEX + Running, 6d10 vs 9 (untrained)", ""),
        ("log toss vs 5", ["A skill", "STR", "Rel"], "STR + log toss, 4d10 vs 7 (related)", ""),
        ("glock 19 dex 5", [], GLOCK, ""),
        ("dex 5 glock 19", [], GLOCK, ""),
        ("dex 5 shoot 2 guards", ["A note"], PLAIN_DEX, "shoot 2 guards"),
        ("dex five", [], PLAIN_DEX, ""),
        ("5 dex", ["Difficulty 5"], PLAIN_DEX, ""),
        ("6 dex", ["The number of dice", "5"], PLAIN_DEX, ""),
        ("6d10>5", ["Difficulty 6"], "DEX, 6d10 vs 6", ""),
    ],
)
def test_a_gt_roll_is_parsed_as_meant_and_saves_nothing(text, replies, description, note):
    plan = plan_roll(GT, text, GREGORY, *replies)
    assert (plan.check.description, plan.note, plan.updated_sheet) == (description, note, None)


@pytest.mark.parametrize(
    ("text", "expected_prompt"),
    [
        ("dxe glock 19 vs 5", "Did you mean **DEX**?"),
        ("glock vs 5", "Which stat goes with **Glock 19**?"),
        ("wi vs 5", "WIS or WIL"),
    ],
)
def test_a_gt_prompt_names_the_likely_meaning(text, expected_prompt):
    assert expected_prompt in capture_prompt(plan_roll, GT, text, GREGORY).text


@pytest.mark.parametrize("text", ["glock 19 vs 5", "AK47 vs 5", "ak 47 vs 5", "dxe glock 19 vs 5"])
def test_a_name_with_a_number_is_not_saved_as_a_stat_unconfirmed(text):
    assert "A skill" in list_labels(capture_prompt(plan_roll, GT, text))


@pytest.mark.parametrize(("training", "difficulty"), [("Trained", 5), ("Specialist", 3)])
def test_an_unlisted_skill_can_be_added_to_the_sheet(training, difficulty):
    plan = plan_roll(GT, "agi 52 sniper rifle vs 5", GREGORY, training)
    assert plan.check.difficulty == difficulty
    assert plan.updated_sheet.stats == GREGORY.stats | {"AGI": 52}
    added_skill = {"sniper rifle": Training(training.lower())}
    assert plan.updated_sheet.trainings == GREGORY.trainings | added_skill


@pytest.mark.parametrize(
    ("text", "replies", "skill", "score", "note"),
    [
        ("ferocity punch the ghoul", [], "Ferocity", 4, "punch the ghoul"),
        ("flair +2, charm 3 guards # twice", [], "Flair", 8, "charm 3 guards twice"),
        ("ferocity punch the ghoul +1", ["Add it"], "Ferocity", 5, "punch the ghoul"),
        ("ferocity punch the ghoul +1", ["Only part"], "Ferocity", 4, "punch the ghoul +1"),
        ("punch him with ferocity", ["Ferocity"], "Ferocity", 4, "punch him with ferocity"),
        ("flair - 2 guards", ["A note"], "Flair", 6, "- 2 guards"),
        ("flair good luck", ["A note"], "Flair", 6, "good luck"),
        ("flair go", ["Flair, with"], "Flair", 6, "go"),
        ("flair with advantage", ["Flair, with"], "Flair", 6, "with advantage"),
        ("she runs away", ["Shenanigans, with"], "Shenanigans", 3, "runs away"),
        ("flair graet", ["The rank Great"], "Flair", 6, ""),
        ("fliar +1", ["Flair"], "Flair", 7, ""),
        ("flare", ["Flair"], "Flair", 6, ""),
        ("2d10 daring +1", [], "Daring", 6, ""),
        ("daring or flair", ["Flair instead"], "Flair", 6, "or flair"),
        ("daring (+1 for the rope)", [], "Daring", 6, "for the rope"),
        ("f -1", ["Ferocity"], "Ferocity", 3, ""),
    ],
)
def test_a_turbopulp_roll_is_parsed_as_meant(text, replies, skill, score, note):
    plan = plan_roll(TURBOPULP, text, MELODY, *replies)
    assert (plan.check.skill, plan.check.score, plan.note) == (skill, score, note)


def test_a_word_that_starts_a_phrase_is_not_saved_as_a_rank():
    plan = plan_roll(TURBOPULP, "flair great escape", None, "A note", "Fair")
    assert (plan.updated_sheet.ranks, plan.note) == ({"Flair": Rank.FAIR}, "great escape")


def test_an_unlisted_skill_is_not_poor_while_a_rank_of_the_spread_is_unassigned():
    sheet = None
    for text in ("daring fair", "ferocity fair", "tinkering good"):
        sheet = plan_roll(TURBOPULP, text, sheet).updated_sheet
    assert (sheet.get_rank("Flair"), sheet.is_complete) == (None, False)
    labels = list_labels(capture_prompt(plan_roll, TURBOPULP, "flair", sheet))
    assert labels[:2] == ["Great (6)", "Poor (3)"]
    assert plan_roll(TURBOPULP, "flair great", sheet).updated_sheet.ranks["Flair"] is Rank.GREAT


@pytest.mark.parametrize(
    ("game", "text", "replies", "expected"),
    [
        (GT, "dex vs 6 x3 to cross the bridge", [], ("DEX vs 6", "to cross the bridge", 3)),
        (GT, "dex vs 6 mind the gap", ["A note"], ("DEX vs 6", "mind the gap", 1)),
        (GT, "dex vs 6 lock picking", ["A skill"], ("DEX lock picking vs 6", "", 1)),
        (GT, "3x glock vs 6 # fire", ["DEX"], ("DEX glock vs 6", "fire", 3)),
        (GT, "luck vs 6", ["A new stat"], ("luck vs 6", "", 1)),
        (GT, "dex 6 for 3 miles", ["3 steps"], ("DEX vs 6", "for 3 miles", 3)),
        (GT, "everyone dex vs 6", ["A note"], ("DEX vs 6", "everyone", 1)),
        (GT, "everyone dex 6!", ["A note"], ("DEX vs 6", "everyone", 1)),
        (TURBOPULP, "tinkering need 4", ["4 successes"], ("Tinkering", "need 4", 4)),
        (TURBOPULP, "tinkering 3 successes", ["3 successes"], ("Tinkering", "3 successes", 3)),
        (TURBOPULP, "flair charm 2 guards", ["No"], ("Flair", "charm 2 guards", 1)),
        (TURBOPULP, "tinkering x3 open the vault", [], ("Tinkering", "open the vault", 3)),
    ],
)
def test_a_call_returns_its_note_and_step_count(game, text, replies, expected):
    assert plan_call(game, text, [GREGORY if game is GT else MELODY], *replies) == expected


@pytest.mark.parametrize("skill", ["Blaster x3", "x3 Scope", "Spy vs 2", "Cannon -1d"])
def test_a_skill_that_contains_notation_repeats_with_or_without_it_on_the_sheet(skill):
    sheet = make_sheet(GT, f'DEX 65; Skills: "{skill}"')
    result = plan_roll(GT, f"dex {skill} vs 5", sheet).check.roll_dice(lambda sides: 5)
    for text in (GT.format_roll_text(result), plan_call(GT, f"dex {skill} vs 5", [sheet]).text):
        for plan in (plan_roll(GT, text, sheet), plan_roll(GT, text, GREGORY, "Trained")):
            assert (plan.check.description, plan.count) == (f"DEX + {skill}, 6d10 vs 5", 1)


def test_a_called_skill_with_a_hash_is_not_a_note_for_a_player_who_lacks_it():
    call = plan_call(GT, "dex c# vs 5", [make_sheet(GT, "DEX 50; Skills: C#")])
    plan = plan_roll(GT, call.text, GREGORY, "Untrained")
    assert (plan.check.skill, plan.check.difficulty, plan.note) == ("C#", 9, "")


@pytest.mark.parametrize("description", ["", "Flair: Great 6", "a ‹b› ⇒ # +3", "x" * 200])
def test_text_added_to_a_label_counts(description):
    label = format_suggestion_label("Flair", description)
    assert len(label) <= 100
    assert strip_suggestion(label) == "Flair"
    plan = plan_roll(TURBOPULP, f"{label} +2 # why", MELODY)
    assert (plan.check.score, plan.note) == (8, "why")


def test_an_edited_label_is_parsed_from_its_value():
    label = format_suggestion_label("dex vs 5", PLAIN_DEX)
    assert plan_roll(GT, label.replace("5", "7", 1), GREGORY).check.difficulty == 7
    assert "description" in capture_error_message(plan_roll, GT, label[:-2] + "7", GREGORY)
