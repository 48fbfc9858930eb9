"""Handwritten sheets: each line is parsed, moved to the notes, or raises a question."""

import pytest
from msgspec import structs

from bot.engine import registry
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import Sheet, Skill
from bot.engine.prompts import NO_ANSWERS

from .support import (
    DEFAULT_RULES,
    GT,
    capture_error_message,
    capture_prompt,
    list_labels,
    run_with_replies,
)


def parse_text(text, *replies, is_edit=False):
    game = registry.detect_sheet_game(text, NO_ANSWERS)
    return run_with_replies(
        lambda answers: registry.parse_sheet(text, game, DEFAULT_RULES, answers, is_edit=is_edit),
        *replies,
    )


def assert_fields_and_notes(parsed, expected_fields, expected_notes):
    assert structs.replace(parsed.sheet, notes="") == parse_text(expected_fields).sheet
    assert parsed.moved_lines == parsed.sheet.notes.splitlines() == expected_notes


@pytest.mark.parametrize(
    ("text", "expected_fields", "expected_notes"),
    [
        (
            "Flair 6\nTraits:\n- Sly\nLuck: 3\nGear\n- rope\n- torch\n-----",
            "Flair 6; Traits: Sly",
            ["Gear", "rope", "torch"],
        ),
        ("Flair 6\nTraits:\n→ Sly\n🔥 Bold\n═════", "Flair 6; Traits: Sly, Bold", []),
        (
            "Flair 6\nTraits:\n- Shoot first, ask later",
            'Flair 6; Traits: "Shoot first, ask later"',
            [],
        ),
        (
            'Flair,6\nTrait,"Shoot first, ask later"',
            'Flair 6; Traits: "Shoot first, ask later"',
            [],
        ),
        (
            "Flair 6\nTraits:\n- Speaks with\n  the dead",
            "Flair 6; Traits: Speaks with the dead",
            [],
        ),
        ("Flair 6\nTraits: Sly, Luck: 3", "Flair 6; Traits: Sly", []),
        ("Flair 6 (Great)\nDaring: Good/5\nAudacity:", "Flair Great, Daring Good", []),
        ("Fair (4): Flair, Daring\nPoor: the rest", "Flair 4, Daring 4", ["the rest: Poor"]),
        ("Flair 6\nExperience: Fair (12 XP)", "Flair 6; Exp: 4", ["Experience: Fair (12 XP)"]),
        (
            "Flair 6\nConditions:\n- Hurt: -2 Daring, Flair",
            "Flair 6; Conditions: Hurt (-2 Daring, Flair)",
            [],
        ),
        (
            "DEX 65\nSkills: Running\nInventory:\nrope",
            "DEX 65; Skills: Running",
            ["Inventory:", "rope"],
        ),
        (
            "DEX 65\nSkills: Running\n## Loot\nRope: 50",
            "DEX 65; Skills: Running",
            ["Loot", "Rope: 50"],
        ),
        ("DEX 65; Skills: Running; Pets: cat, dog", "DEX 65; Skills: Running", ["Pets: cat, dog"]),
        (
            "DEX 65\nSkills:\n- Running\nMy things\n- rope",
            "DEX 65; Skills: Running",
            ["My things", "rope"],
        ),
        (
            "DEX 65; Skills: Knife (specialist, 2 slots), Running (1 slot), and Cooking",
            "DEX 65; Skills: Knife (specialist), Running, Cooking",
            [],
        ),
        ("Glock 19 (specialist)\nDEX 65", "DEX 65; Skills: Glock 19 (specialist)", []),
        ("DEX 65\nSpecialist: Axe, Bow", "DEX 65; Skills: Axe (specialist), Bow (specialist)", []),
        ("DEX 65\nSkills:\n- Army\n  - swim\n  - hide", "DEX 65; Skills: Army (swim, hide)", []),
        ("DEX 65\nSkills:\n- Axe (spec) - old", "DEX 65; Skills: Axe (spec)", ["Axe (spec) - old"]),
        (
            "Age: 34\nDEX 65, Grit 40, Luck 3\nHP: 22/30",
            "DEX 65, Grit 40",
            ["Age: 34"],
        ),
        ("DEX 65\nCredits: 1,500\nBorn 2041", "DEX 65", ["Credits: 1,500", "Born 2041"]),
        ("DEX 65\nI like dogs, cats and birds.", "DEX 65", ["I like dogs, cats and birds."]),
        ("Name: Rex    Player name: Bob\nDEX 65", "DEX 65", ["Player name: Bob"]),
        ("DEX 65 (quick)\nSTR ..... 47\nPSY: n/a", "DEX 65, STR 47", ["DEX 65 (quick)"]),
        ("Name,\nDEX,\nSTR,47", "STR 47", []),
        ("Flair Great with any sword", "Flair 6", ["Flair Great with any sword"]),
        ("DEX 65\nGrit 40\n🎲 Gear\n- rope", "DEX 65, Grit 40", ["Gear", "rope"]),
        ("STR DEX\n47  65\nSkill 1: Axe\nSkill 2: Bow", "STR 47, DEX 65; Skills: Axe, Bow", []),
        ("Experience level: Fair\nFlair....Great", "Experience: Fair; Flair Great", []),
        ("Traits:\n- Sly\n- Daring Good\n- Bold", "Daring Good; Traits: Sly, Bold", []),
        ("DEX 65\nSkills:\n- Axe\n* = specialist", "DEX 65; Skills: Axe", ["specialist"]),
        ("Physical: Strength 47, Dexterity 65", "STR 47, DEX 65", []),
        ("DEX 65\n### Mental\n- Grit 40", "DEX 65, Grit 40", []),
        ("Stat,Value,Remarks\nDEX,65,quick\nSTR,47,\nPSY,,", "DEX 65, STR 47", ["DEX: quick"]),
        (
            'DEX,65,quick\nSkills,"Axe, Bow",old',
            "DEX 65; Skills: Axe, Bow",
            ["DEX: quick", "Skills: old"],
        ),
        (
            '65;DEX\n;PSY\n"Axe; Bow";Skills\nBob;Player',
            "DEX 65; Skills: Axe, Bow",
            ["Player: Bob"],
        ),
        ("STR\tDEX\tSkills\n47\t65\tAxe, Bow", "STR 47, DEX 65; Skills: Axe, Bow", []),
        ("DEX,65\nSkill,Slots\nAxe,2\nBow,1", "DEX 65; Skills: Axe (spec), Bow", []),
        ("DEX 65\nSkills: Axe spec, Bow", "DEX 65; Skills: Axe (spec), Bow", []),
        ("DEX 65\nSpecialties: Axe", "DEX 65; Skills: Axe (spec)", []),
        ("Fair: Flair, Daring & Occult", "Flair 4, Daring 4, Occult 4", []),
        ("Aud 4 / Dar 3 / Flair 6", "Audacity 4, Daring 3, Flair 6", []),
        ("Daring 5\nEldritch Power: ||Poor||", "Daring 5, Eldritch Power 3", []),
        (
            "~~DEX 55~~\nDEX 65; Skills: ~~Axe~~, Bow",
            "DEX 65; Skills: Bow",
            ["~~DEX 55~~", "~~Axe~~"],
        ),
        ("DEX,65\nSkill,Stat,Level\nAxe,STR,spec", "DEX 65; Skills: Axe (spec)", ["Axe: STR"]),
        ("DEX 65\nStatus: alive\nKills: 3", "DEX 65", ["Status: alive", "Kills: 3"]),
        ("DEX 65\nPet: cat", "DEX 65", ["Pet: cat"]),
        ("DEX 64/65, STR 47/47", "DEX 65, STR 47", ["DEX 64/65"]),
        ("DEX: 64 / 65\nSTR 47", "DEX 65, STR 47", ["DEX: 64 / 65"]),
        ("DEX,64/65\nSTR,47", "DEX 65, STR 47", ["DEX: 64/65"]),
        ("Skills:\nAxe\nDEX 64 of 65", "DEX 65; Skills: Axe", ["DEX 64 of 65"]),
        ("DEX 65 (6)\nRent 40/45", "DEX 65", ["DEX 65 (6)", "Rent 40/45"]),
        ("DEX 65\nSkills: Axe\nGear\nRope", "DEX 65; Skills: Axe", ["Gear", "Rope"]),
        ("Rex, DEX 65", "DEX 65", ["Rex"]),
        ("Born 2041, DEX 65", "DEX 65", ["Born 2041"]),
        ("STR,47,DEX,65", "STR 47, DEX 65", []),
        ('"DEX 65, STR 47"\n"Skills: Axe, Bow"', "STR 47, DEX 65; Skills: Axe, Bow", []),
        ("╔════╗\n║ DEX 65 ║\n║ SKILLS ║\n║ → C#   ║\n╚════╝", "DEX 65; Skills: C#", []),
    ],
)
def test_unambiguous_text_needs_no_question(text, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text), expected_fields, expected_notes)


@pytest.mark.parametrize(
    ("text", "reply", "expected_fields", "expected_notes"),
    [
        (
            "DEX 65; Skills: Driving (cars)",
            "Trained",
            "DEX 65; Skills: Driving",
            ["Driving (cars)"],
        ),
        (
            "DEX 65; Skills: Driving (cars)",
            "A category",
            "DEX 65; Skills: Driving (category: cars)",
            [],
        ),
        ("DEX 65; Skills: Driving (cars)", "One trained", 'DEX 65; Skills: "Driving (cars)"', []),
        (
            "DEX 65; Skills: Axe (expert)",
            "Specialist",
            "DEX 65; Skills: Axe (spec)",
            ["Axe (expert)"],
        ),
        ("DEX 65; Skills: Axe - expert", "Keep", "DEX 65", ["Axe - expert"]),
        ("DEX 65; Skills: Army: swim, hide", "A category", "DEX 65; Skills: Army (swim, hide)", []),
        ("STR 47\nDexterty 65", "The stat DEX", "STR 47, DEX 65", []),
        ("STR 47\nSkills:\nAxe\nDexterty 65", "The stat DEX", "STR 47, DEX 65; Skills: Axe", []),
        ("STR 47\nCharm 40", "A stat called", 'STR 47, "Charm" 40', []),
        ("STR 47\nSkills: Axe\nArrows: 30", "Keep", "STR 47; Skills: Axe", ["Arrows: 30"]),
        ("STR 47\nHorse: STR 80", "No", "STR 47", ["Horse: STR 80"]),
        ("STR 47\n## Horse\nSTR 80\nDEX 20", "No", "STR 47", ["Horse", "STR 80", "DEX 20"]),
        (
            "STR 47\nSkills:\nAxe\nBow\n\nHis things\nrope",
            "Keep",
            "STR 47; Skills: Axe, Bow",
            ["His things", "rope"],
        ),
        ("STR 47\n## Skills\n### Combat\n- Axe", "Yes", "STR 47; Skills: Axe", []),
        ("STR,47\nSkill,Type\nAxe,spec", "Yes", "STR 47; Skills: Axe (spec)", []),
        ("Flair,6\nTrait,Used\nSly,\nBold,", "Yes", "Flair 6; Traits: Sly, Bold", []),
        ("STR,47\nSkills,Type\nAxe,spec", "Yes", "STR 47; Skills: Axe (spec)", []),
        ("STR,47\nSkill,Axe\nPet,cat", "No", "STR 47; Skills: Axe", ["Pet: cat"]),
        ("STR 47\nSkills: Axe ⭐, Bow", "Spec", "STR 47; Skills: Axe (spec), Bow", ["Axe ⭐"]),
        ("STR 47\nSkills:\n- Axe*", "Spec", "STR 47; Skills: Axe (spec)", ["Axe*"]),
        ("STR 47\nSkills:\n- Axe\n-# art by Bo", "Keep", "STR 47; Skills: Axe", ["art by Bo"]),
        ("Flair 6\nTraits:\n- Sly\n> Onward", "Keep", "Flair 6; Traits: Sly", ["Onward"]),
        ("STR 47\nSkills:\nAxe\nUpdated today", "Keep", "STR 47; Skills: Axe", ["Updated today"]),
        ("STR 47\nskils: Axe, Bow", "The heading", "STR 47; Skills: Axe, Bow", []),
        ("Flair 6\nTriats:\n- Sly", "The heading", "Flair 6; Traits: Sly", []),
        (
            "STR 47\nSkills:\n- Axe\n- Army:\n    - swim\n    - hide\n- Bow",
            "A category",
            "STR 47; Skills: Axe, Army (swim, hide), Bow",
            [],
        ),
        ("DEX 65/100", "DEX 65", "DEX 65", ["DEX 65/100"]),
        ("DEX 64 (65)", "DEX 65", "DEX 65", ["DEX 64 (65)"]),
        ("DEX 40/65, STR 47", "Keep", "STR 47", ["DEX 40/65"]),
        ("Rex Holt, 34\nDEX 65", "Keep", "DEX 65", ["Rex Holt: 34"]),
        (
            "STR 47\nSkills: Axe\nGear: rope\nColt 45",
            "A skill",
            "STR 47; Skills: Axe, Colt 45",
            ["Gear: rope"],
        ),
        ("Fliar Great\nDaring Good", "The skill Flair", "Flair Great, Daring Good", []),
        ("Sorcery Fair\nDaring Good", "A special", "Daring Good; Special: Sorcery Fair", []),
        (
            "Flair 6\nTraits:\nSly\nFerocty Fair",
            "The skill",
            "Flair 6, Ferocity 4; Traits: Sly",
            [],
        ),
        ("Flair 6\nTraits: Mostly Good", "A Trait", 'Flair 6; Traits: "Mostly Good"', []),
        (
            "Flair 6; Traits: Hit first, ask later",
            "1 entry",
            'Flair 6; Traits: "Hit first, ask later"',
            [],
        ),
        ("Flair 6\nTraits:\n- Sly, Bold", "2 entries", "Flair 6; Traits: Sly, Bold", []),
        (
            "Flair 6; Conditions: Hurt",
            ["Daring", "Flair"],
            "Flair 6; Conditions: Hurt (-1 Daring, Flair)",
            [],
        ),
        ("Flair 6; Conditions: Hurt (-2)", "All", "Flair 6; Conditions: Hurt (-2 all)", []),
        (
            "Flair 6; Conditions: Hurt (leg)",
            "No",
            "Flair 6; Conditions: Hurt (none)",
            ["Hurt (leg)"],
        ),
    ],
)
def test_ambiguous_text_raises_one_question(text, reply, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text, reply), expected_fields, expected_notes)


SKILLS = "DEX 65; Skills: Axe (spec), Running, Army (swim, hide)"


@pytest.mark.parametrize(
    ("text", "replies", "expected_fields", "expected_notes"),
    [
        ("DEX 65\nAxe (spec), Running, Army (swim, hide)", ["Yes"], SKILLS, []),
        ("DEX 65, Axe (spec), Running, Army (swim, hide)", ["Yes"], SKILLS, []),
        ("DEX 65\n- Axe x2\n- Running\n- Army (swim, hide)\nAge: 34", ["Yes"], SKILLS, ["Age: 34"]),
        ("Rex\nRunning, Cooking\nDEX 65", ["Yes"], "DEX 65; Skills: Running, Cooking", []),
        ("DEX 65\nGlock 19\nRunning", ["Yes", "A skill"], "DEX 65; Skills: Glock 19, Running", []),
        ("DEX 65\nTall, dark and rich", ["No"], "DEX 65", ["Tall, dark and rich"]),
        ("DEX 65\nRunning\nTall", ["Only some", "Yes", "No"], "DEX 65; Skills: Running", ["Tall"]),
        ("Flair 6\nSly, Pit fighter", ["Yes"], "Flair 6; Traits: Sly, Pit fighter", []),
        ("DEX 65\nTall\nSkills: Axe", [], "DEX 65; Skills: Axe", ["Tall"]),
    ],
)
def test_a_list_with_no_heading_raises_a_question(text, replies, expected_fields, expected_notes):
    assert_fields_and_notes(parse_text(text, *replies), expected_fields, expected_notes)


@pytest.mark.parametrize(
    ("title", "reply", "expected_name", "is_note"),
    [
        ("Rex Holt, ex-marine", "Rex Holt", "Rex Holt", True),
        ("# Holt, Jr.", "Holt, Jr.", "Holt, Jr.", False),
        ("Rex - the marine", "Rex", "Rex", True),
        ("Rex (Bob's character)", "Rex", "Rex", True),
        ("Rex Holt, an ex-marine from the south", "Rex Holt", "Rex Holt", True),
        ("Tall, dark and rich", "Keep", "", True),
    ],
)
def test_a_title_with_two_parts_raises_a_question(title, reply, expected_name, is_note):
    parsed = parse_text(f"{title}\nDEX 65", reply)
    assert (parsed.name, parsed.sheet.notes, parsed.titles) == (expected_name, title * is_note, [])
    assert parse_text(f"{title}\nName: Ann\nDEX 65").name == "Ann"


def test_a_quoted_title_is_taken_as_written():
    assert parse_text('# "Holt, Jr."\nDEX 65').name == "Holt, Jr."


def test_a_malformed_score_on_the_first_line_is_not_a_title():
    assert "a stat and a number" in capture_error_message(parse_text, "DEX 6/5/4\nSTR 47")


def test_a_stat_with_two_values_in_an_exports_notes_stays_a_note():
    sheet = parse_text("Name: Rex\nSystem: GT\nDEX 65\nNotes: Tall\nDEX 64/65").sheet
    assert sheet == Sheet({"DEX": 65}, notes="Tall\nDEX 64/65")


def test_each_ambiguity_has_its_own_question():
    parsed = parse_text("DEX 65; Skills: Axe (expert), Bow (expert)", "Specialist", "Trained")
    assert parsed.sheet.skills == (Skill("Axe", Training.SPECIALIST), Skill("Bow"))


@pytest.mark.parametrize(
    "title",
    ["# Rex", "**Rex**", "=== Rex ===", "Rex", "Rex's character sheet", "Character sheet: Rex"],
)
def test_a_title_is_the_name_unless_there_is_a_name_line(title):
    assert parse_text(f"{title}\nDEX 65").name == "Rex"
    assert parse_text(f"{title}\nName: Holt\nDEX 65").name == "Holt"


def test_text_that_is_not_saved_is_reported():
    parsed = parse_text("Character sheet\nPhysical: STR 47\nPSY:\nAge: 34\nNotes: Tall")
    assert parsed[1:] == ("", ["Character sheet", "Physical"], ["Age: 34"], ["PSY"], [])
    assert parsed.sheet.notes == "Tall\nAge: 34"


def test_text_with_no_fields_is_rejected():
    message = capture_error_message(registry.parse_sheet, "It rained.\nAll day.", GT, DEFAULT_RULES)
    assert "no stats or skills" in message


UNQUOTED_EXPORT = "Name: Rex\nSystem: GT\nAge 34, DEX 65, Luck 3\nSkills: Driving (cars)"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_export_with_unquoted_names_is_parsed_literally(newline):
    text = f"{UNQUOTED_EXPORT}\nNotes: Tall\n→ Physical: STR 47\n🎲\n".replace("\n", newline)
    assert parse_text(text).sheet == Sheet(
        {"Age": 34, "DEX": 65, "Luck": 3},
        (Skill("Driving", Training.NOVICE, ("cars",)),),
        "Tall\n→ Physical: STR 47\n🎲",
    )


def test_the_edit_form_asks_only_about_what_was_added():
    sheet = parse_text(UNQUOTED_EXPORT).sheet
    text = registry.format_sheet("Rex", sheet)
    assert parse_text(text, is_edit=True).sheet == sheet
    choice = capture_prompt(parse_text, f"{text}, Flying (jets)", is_edit=True)
    assert "Flying (jets)" in choice.text
    assert "Trained" in list_labels(choice)


def test_a_proficiency_is_asked_about_in_the_layout_of_an_export():
    parsed = parse_text("Name: Rex\nSystem: GT\nDEX 65\nSkills: Axe (expert)", "Specialist")
    assert parsed.sheet.skills == (Skill("Axe", Training.SPECIALIST),)
