"""Parsing and formatting of sheet text, in each supported layout."""

from itertools import product
from string import ascii_lowercase

import pytest

from bot.engine import registry
from bot.engine.gt import Sheet
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import Skill
from bot.engine.prompts import NO_ANSWERS
from bot.engine.turbopulp.sheet import Condition

from .support import (
    DEFAULT_RULES,
    GREGORY,
    GT,
    MELODY,
    TURBOPULP,
    capture_error_message,
    capture_prompt,
    make_sheet,
    run_with_replies,
)

SKILLS = "Glock 19 (specialist), Running, Military Training (swimming, sneaking)"
TRAITS = "Traits: Pit fighter, Speaks with the dead"
UNIQUE_NAMES = ["x" + "".join(letters) for letters in product(ascii_lowercase, repeat=2)]


def import_sheet(text):
    return registry.parse_sheet(text, registry.detect_sheet_game(text, NO_ANSWERS), DEFAULT_RULES)


def test_sample_sheets_parse_and_format_canonically():
    assert GREGORY.stats == {"DEX": 65, "STR": 47}
    assert GREGORY.skills == (
        Skill("Glock 19", Training.SPECIALIST),
        Skill("Running"),
        Skill("Military Training", Training.NOVICE, ("swimming", "sneaking")),
    )
    assert registry.format_sheet("Gregory Levine", GREGORY) == (
        f"Name: Gregory Levine\nSystem: GT\nDEX 65, STR 47\nSkills: {SKILLS}"
    )
    assert registry.format_sheet("Melody", MELODY) == (
        "Name: Melody\nSystem: TurboPulp\nExperience: Fair\n"
        f"Flair Great, Daring Good, Ferocity Fair, Tinkering Fair\n{TRAITS}"
    )


@pytest.mark.parametrize(
    "stats",
    [
        "DEX: 65\r\nSTR: 47\r", "dex=65;str=47", "Dexterity 65 Strength 47", "65 DEX, 47 STR",
        "DEX 65, and STR 47.", "DEX: 65 | STR: 47", "DEX 65 / STR 47", "DEX (65), STR – 47",
        "Dexterity (DEX): 65\nStrength (STR): 47", "\ufeffＤＥＸ：６５，ＳＴＲ\u00a047",
        "Stats:\n• DEX 65\n\n• STR 47", "1. **DEX:** 65\n2. **STR**: 47",
        "```\nDEX 65, STR 47\n```",
        "| Stat | Value |\n|---|---|\n| DEX | 65 |\n| STR | 47 |", "Stat\tValue\nDEX\t65\nSTR\t47",
        "sep=;\nDEX;65;;\n;;\nSTR;47.0;;", '"DEX","65"\n"STR","47"', "65,DEX\n47,STR",
        "System: GT (Genome Transcendence)\nDEX 65, STR 47", "Name: Greg, DEX 65, STR 47",
    ],
)  # fmt: skip
def test_stat_layouts_parse_to_the_same_sheet(stats):
    assert import_sheet(f"{stats}\nSkills: {SKILLS}").sheet == GREGORY


@pytest.mark.parametrize(
    "skills",
    [
        "Skills: Glock 19 (specialist), Running,\n  Military Training (swimming, sneaking)",
        "skills - Glock 19 [spec]; Running; Military Training (swimming,\nsneaking)",
        "## Skills\n- **Glock 19**: specialist\n- Running\n"
        "- Military Training (swimming, sneaking)",
        "Skills\nGlock 19\tspecialist\nRunning\ttrained\nMilitary Training (swimming, sneaking)",
        "Skills: Glock 19 (speciallist), Running, Military Training (swimming, sneaking).",
        "Skills: Glock 19 x2, Running, Military Training (swimming, sneaking)",
        "Skills: Glock 19 Specialist, Running, Military Training (swimming, sneaking)",
        f'Skills,"{SKILLS}",,',
        f'"Skills";"{SKILLS}"',
        f"Skills\t{SKILLS}",
    ],
)
def test_skill_layouts_parse_to_the_same_sheet(skills):
    assert import_sheet(f"DEX 65, STR 47\n{skills}").sheet == GREGORY
    assert import_sheet(f"{skills}\nDEX 65, STR 47").sheet == GREGORY


@pytest.mark.parametrize(
    "ranks",
    [
        "Experience: Fair; Great Flair, Good Daring, Fair Ferocity and Fair Tinkering",
        "Experience: 4\nFlair: Great (6)\nDaring (Good)\nFerocity - Fair\nTinkering = 4",
        "Fair experience\nGreat: Flair\nGood: Daring\nFair: Ferocity, Tinkering",
        "**Experience:** Fair\n* **Flair**: Great\n* daring good ferocity fair tink fair",
        "Skill,Rank\nExperience,Fair\nFlair,Great,6\nDaring,Good,5\nFerocity,Fair\nTinkering,Fair",
        "Fair,Experience\nGreat,Flair\nGood,Daring\nFair,Ferocity\nFair,Tinkering",
        "Flair\t6\nDaring\t5\nFerocity\t4\nTinkering\t4\nExperience\tFair",
    ],
)
def test_rank_layouts_parse_to_the_same_sheet(ranks):
    assert import_sheet(f"{ranks}\n{TRAITS}").sheet == MELODY
    assert import_sheet(f"{TRAITS}\n{ranks}").sheet == MELODY


@pytest.mark.parametrize(
    ("text", "attribute", "expected"),
    [
        ("DEX 65; Skills: Army (category)", "skills", (Skill("Army", Training.NOVICE),)),
        (
            "DEX 65; Skills: PE (category: sprints)",
            "skills",
            (Skill("PE", Training.NOVICE, ("sprints",)),),
        ),
        ("DEX 65\nSkills: Running\nLuck: 30", "stats", {"DEX": 65, "Luck": 30}),
        ("DEX,65\nNotes,Hi\nLuck,30", "stats", {"DEX": 65, "Luck": 30}),
        ("DEX 65\nNotes: Hi\nAge: 30\nBaker St, 221", "notes", "Hi\nAge: 30\nBaker St, 221"),
        ('DEX,65\nNotes,"One, ""two""\nthree"', "notes", 'One, "two"\nthree'),
        ("DEX 65; Notes: His skills: few", "notes", "His skills: few"),
        ("Flair Great; Traits: Strong, Good, Fast", "traits", ("Strong", "Good", "Fast")),
        ("Flair Great, Daring Good; Traits: Strength of ten", "traits", ("Strength of ten",)),
        ("Flair 6; Special: Fair Sorcery", "ranks", {"Flair": 6, "Sorcery": 4}),
        (
            "Flair 6; Conditions: Hurt (-2 Daring, Flair), Sad (all), Wet (none)",
            "conditions",
            (
                Condition("Hurt", ("Daring", "Flair"), 2),
                Condition("Sad", ("all",), 1),
                Condition("Wet", (), 1),
            ),
        ),
    ],
)
def test_each_item_is_assigned_to_its_section(text, attribute, expected):
    assert getattr(import_sheet(text).sheet, attribute) == expected


@pytest.mark.parametrize(
    "title",
    ["Character sheet", "Will Smith", "The Daring Melody", "Melody the Great", "Saved 2024-05-06"],
)
@pytest.mark.parametrize("scores", ["DEX 65, STR 47", "Flair Great, Daring Good"])
def test_a_title_is_ignored_and_reported(title, scores):
    parsed = import_sheet(f"{title}\n\nName: Rex\n{scores}")
    assert (parsed.sheet, parsed.titles) == (import_sheet(scores).sheet, [title])


@pytest.mark.parametrize(
    "line", ["Name: Levine, Greg", '"Name","Levine, Greg"', "**Name:** Levine, Greg"]
)
def test_a_name_may_contain_a_comma(line):
    assert import_sheet(f"{line}\nDEX 65").name == "Levine, Greg"


@pytest.mark.parametrize(
    ("game", "text", "line_number", "expected_message"),
    [
        (GT, "DEX 65\n\nSTR lots", 3, "STR lots"),
        (GT, "DEX,x\nSTR,47", 1, "a stat and a number"),
        (GT, "DEX -5", 1, "0 to 509"),
        (GT, "DEX 6.5", 1, "0 to 509"),
        (GT, "DEX 510", 1, "509"),
        (GT, "DEX " + "9" * 5000, 1, "509"),
        (GT, "DEX STR 47", 1, "two stats"),
        (GT, "DEX 65\nDexterity 60", 2, "twice"),
        (GT, "Skills: Running, running", 1, "twice"),
        (GT, "Skills: Army (swimming", 1, "never closed"),
        (GT, "Name: A\nDEX 65\nName: B", 3, "second name"),
        (TURBOPULP, "Flair +2", 1, "not a modifier"),
        (TURBOPULP, "Flair Great (5)", 1, "one rank"),
        (TURBOPULP, "Flair Great\nFlair Good", 2, "twice"),
        (TURBOPULP, "Experience: Mythical", 1, "Experience is"),
        (TURBOPULP, "Conditions: Blessed (+1 Flair)", 1, "penalty"),
    ],
    ids=lambda value: str(getattr(value, "name", value))[:30],
)
def test_a_parse_error_reports_its_line_number(game, text, line_number, expected_message):
    message = capture_error_message(make_sheet, game, text)
    assert message.startswith(f"Line {line_number},")
    assert expected_message in message


@pytest.mark.parametrize(
    ("game", "label", "item", "limit"),
    [
        (GT, "Stats", "{} 10", 30),
        (GT, "Skills", "{}", 60),
        (TURBOPULP, "Traits", "{}", 20),
        (TURBOPULP, "Conditions", "{} (all)", 20),
        (TURBOPULP, "Special", "{} Poor", 10),
    ],
)
def test_each_section_enforces_its_item_limit(game, label, item, limit):
    def make_sheet_with_items(item_count):
        return make_sheet(
            game, f"{label}: " + ", ".join(map(item.format, UNIQUE_NAMES[:item_count]))
        )

    assert (
        len(make_sheet_with_items(limit).get_roll_fields())
        == len(game.empty_sheet.get_roll_fields()) + limit
    )
    assert f"limit is {limit} " in capture_error_message(make_sheet_with_items, limit + 1)


def test_a_sheet_must_fit_the_edit_form():
    assert "limit is 4,000" in capture_error_message(
        registry.check_sheet_length, "Greg", Sheet(notes="x" * 4000)
    )
    assert "limit is 4,000" in capture_error_message(make_sheet, GT, "Notes: " + "word\n" * 13_000)


def test_the_system_line_decides_the_game():
    assert registry.detect_sheet_game("System,Turbo Pulp\nDEX 65", NO_ANSWERS) is TURBOPULP
    assert "another game" in capture_error_message(make_sheet, GT, "System: TurboPulp")
    assert "TurboPulp and GT" in capture_error_message(import_sheet, "System: D&D\nDEX 65")


def test_a_sheet_that_could_be_either_game_raises_a_prompt():
    assert (
        run_with_replies(
            lambda answers: registry.detect_sheet_game("Skills: Running", answers), "GT"
        )
        is GT
    )


def build_gt_sheet(*replies):
    return run_with_replies(
        lambda answers: GT.build_sheet("Greg", Sheet({"DEX": 65}), DEFAULT_RULES, answers), *replies
    )


def test_the_creation_form_skips_blank_stats_and_keeps_notes_as_notes():
    stats = capture_prompt(build_gt_sheet).fields[0].value.replace("STR ", "STR 47")
    assert build_gt_sheet([stats, SKILLS, "INT 30"]) == Sheet(
        GREGORY.stats, GREGORY.skills, "INT 30"
    )


def test_the_creation_form_keeps_a_condition():
    sheet = build_gt_sheet(["DEX 65", "Running; Conditions: Hurt (-1d DEX)", ""])
    assert [condition.name for condition in sheet.conditions] == ["Hurt"]


def test_the_creation_form_reopens_with_invalid_input_preserved():
    form = capture_prompt(build_gt_sheet, ["DEX 65\nSTR lots", "Running", ""])
    assert form.error_message.startswith("Line 2,")
    assert [field.value for field in form.fields] == ["DEX 65\nSTR lots", "Running", ""]


def test_a_diff_lists_only_fields_that_affect_rolls():
    before = make_sheet(GT, "DEX 65, STR 47; Skills: Running")
    after = make_sheet(GT, "DEX 70, INT 30; Skills: Running (specialist); Notes: Taller")
    assert registry.diff_sheets(before, after) == [
        "DEX 65 → 70",
        "INT 30",
        "skill Running (trained) → (specialist)",
        "STR removed",
    ]
