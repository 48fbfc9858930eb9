"""Exports of the first release, which quotes fewer names and prefixes fewer notes."""

import pytest

from bot.engine import gt, turbopulp
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import Skill
from bot.engine.turbopulp.rules import Rank

from .support import capture_prompt
from .test_handwritten_sheets import parse_text

GT_HEADER = "Name: Mel\nSystem: GT\n"
TURBOPULP_HEADER = "Name: Mel\nSystem: TurboPulp\nExperience: Poor\n"


@pytest.mark.parametrize(
    "trait",
    ["Tall and handsome", "Sly - mostly", "None yet", "Flair is good + 1", "Flair Great! Really"],
)
def test_an_unquoted_trait_is_literal(trait):
    parsed = parse_text(f"{TURBOPULP_HEADER}Traits: Pit fighter, {trait}")
    assert parsed.sheet == turbopulp.Sheet(traits=("Pit fighter", trait))


@pytest.mark.parametrize("name", ["Hide and seek", "two slots", "Knife x1", "DEX 64/65", "etc"])
def test_an_unquoted_skill_is_literal(name):
    parsed = parse_text(f"{GT_HEADER}Skills: Axe, {name}")
    assert parsed.sheet == gt.Sheet(skills=(Skill("Axe"), Skill(name)))


def test_a_category_can_cover_a_name_that_means_an_empty_list():
    skills = parse_text(f"{GT_HEADER}Skills: Languages (none yet)").sheet.skills
    assert skills == (Skill("Languages", Training.NOVICE, ("none yet",)),)


def test_a_note_does_not_change_how_the_traits_are_parsed():
    parsed = parse_text(f"{TURBOPULP_HEADER}Traits: Sly, Tall and handsome\nNotes: Old\nCounters")
    assert parsed.sheet.traits == ("Sly", "Tall and handsome")


def test_a_score_can_be_named_like_a_label():
    assert parse_text(f"{GT_HEADER}Skills 273, Name 5").sheet.stats == {"Skills": 273, "Name": 5}
    parsed = parse_text(f"{TURBOPULP_HEADER}Special: Counters Fair")
    assert parsed.sheet.ranks == {"Counters": Rank.FAIR}


@pytest.mark.parametrize(
    ("header", "note"),
    [
        (GT_HEADER, "Conditions: Wounded"),
        (GT_HEADER, "Counters"),
        (GT_HEADER, "Dexterity (DEX) 65"),
        (GT_HEADER, "DEX 6.5"),
        (GT_HEADER, "Skills (old): axe"),
        (TURBOPULP_HEADER, "Counters: HP 3"),
        (TURBOPULP_HEADER, "Great at Flair"),
        (TURBOPULP_HEADER, "Flair 6 (Great)"),
    ],
)
def test_an_unprefixed_note_stays_a_note(header, note):
    parsed = parse_text(f"{header}Notes: Tall\n{note}")
    assert (parsed.sheet.notes, parsed.counters) == (f"Tall\n{note}", [])


def test_text_that_no_export_contains_is_not_literal():
    knife = Skill("Knife", Training.SPECIALIST)
    assert parse_text(f"{GT_HEADER}Skills: Knife x2").sheet.skills == (knife,)
    assert parse_text(f"{GT_HEADER}Skills: none").sheet.skills == ()
    assert parse_text(f"{GT_HEADER}Skills: Axe, DEX 65").sheet.stats == {"DEX": 65}
    assert parse_text(f"{GT_HEADER}Counters: HP 3, DEX 65").sheet.stats == {"DEX": 65}
    assert parse_text(f"{GT_HEADER}Notes: Tall\nDEX 65").sheet.stats == {"DEX": 65}
    assert (
        "Mostly Good" in capture_prompt(parse_text, f"{TURBOPULP_HEADER}Traits: Mostly Good").text
    )
