"""Properties of sheet text. Round trips are in `test_fuzzing.py`."""

import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine import registry
from bot.engine.errors import UserError
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError

from .support import DEFAULT_RULES, FUZZ_SETTINGS, GT, TURBOPULP

SECTIONS = {
    GT.name: {
        "Stats": ["DEX 65", "Strength: 47", "Grit 40"],
        "Skills": ["Glock 19 (specialist)", "Running", "Army (swimming, sneaking)", "C#"],
        "Gear": ["50 feet of rope", "Torch"],
        "Conditions": ["Wounded (-1d DEX, Grit)"],
        "Counters": ["Luck 6/7 (chapter)", "Arrows 30"],
        "Name: Rex Holt": [],
        "HP: 22/30": [],
    },
    TURBOPULP.name: {
        "Skills": ["Flair Great", "Daring: Good", "Ferocity 4 (Fair)"],
        "Special": ["Sorcery Poor"],
        "Traits": ["Pit fighter", "Good Samaritan"],
        "Conditions": ["Wounded (-1 Daring, Sorcery)"],
        "Gear": ["50 feet of rope", "Torch"],
        "Name: Melody": [],
        "Experience: Fair": [],
    },
}
HEADINGS = ["{}", "{}:", "## {}", "**{}**", "**{}:**", "=== {} ===", "[{}]", "🎲 {}", "── {} ──"]
BULLETS = ["", "- ", "* ", "• ", "•\t", "→ ", "-> ", "🔥 ", "⚔️", "1. ", "  - ", "▪ ", "- [x] "]
BORDERS = ["", "-----", "=====", "* * *", "╠═══╣", "~~~~~", "_____", "```"]
GAMES = pytest.mark.parametrize("game", [GT, TURBOPULP], ids=["GT", "TurboPulp"])


def parse_text(game, text):
    return registry.parse_sheet(text, game, DEFAULT_RULES)


def summarize_sheet(parsed):
    notes = sorted(line.rstrip(":") for line in parsed.moved_lines)
    return parsed.name, parsed.sheet.get_roll_fields(), notes, set(parsed.counters)


@GAMES
@FUZZ_SETTINGS
@given(data=st.data())
def test_decoration_and_section_order_change_nothing(game, data):
    sections = SECTIONS[game.name]
    plain_lines = [line for label, items in sections.items() for line in (label, *items)]
    lines = []
    for label in data.draw(st.permutations(list(sections))):
        heading, bullet, border = (
            data.draw(st.sampled_from(x)) for x in (HEADINGS, BULLETS, BORDERS)
        )
        lines += [border, heading.format(label) if sections[label] else label]
        lines += [bullet + item for item in sections[label]]
    newline = data.draw(st.sampled_from(["\n", "\r\n", "\n\n", "  \n"]))
    expected = summarize_sheet(parse_text(game, "\n".join(plain_lines)))
    assert summarize_sheet(parse_text(game, newline.join(lines))) == expected


@FUZZ_SETTINGS
@given(
    rows=st.permutations(
        [
            ("Name", "Holt, Rex"), ("DEX", "65"), ("STR", "47"), ("PSY", ""), ("Luck", "40"),
            ("Skills", "Axe (specialist), Army (swim, hide)"), ("Age", "34"),
        ]
    ),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    header=st.sampled_from([[], [("Field", "Value")]]),
    step=st.sampled_from([1, -1]),
    padding=st.tuples(st.integers(0, 2), st.integers(0, 2)),
)  # fmt: skip
def test_any_spreadsheet_layout_gives_the_same_sheet(
    rows, delimiter, quoting, header, step, padding
):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, quoting=quoting).writerows(
        [""] * padding[0] + [*row[::step]] + [""] * padding[1] for row in header + rows
    )
    expected = parse_text(
        GT, "Name: Holt, Rex\nDEX 65, STR 47, Luck 40\nAge: 34\n"
        "Skills: Axe (specialist), Army (swim, hide)",
    )  # fmt: skip
    assert summarize_sheet(parse_text(GT, output.getvalue())) == summarize_sheet(expected)


# Each "@" becomes a unique word, which must appear in the result.
FRAGMENTS = [
    "@", "@", "@ @", "@:", "@: @", "@ 40", "@: 3", "@ (@)", "@ (@, @)", "(@)", "@ Fair", "Good @",
    "@ - @", '"@"', "**@**", "# @", "- @", "  - @", "DEX 65", "STR", "47", "Flair Great", "Daring",
    "Fair", "Name", "Name:", "Skills:", "Skills", "Traits:", "Conditions:", "Special:", "Notes:",
    "Notes", "Experience: Fair", "System: GT", "Gear", "Age: 34", "(specialist)", "specialist",
    "Counters:", "HP: 2/3", "---", "(", '"', ">", "Fliar Great", "Dexterty 65", "Skils:",
    "fair daring", "Flair is good", "DEX 64/65", "DEX 60 → 65", "Hurt (-1 @)", "Skill,Value,@",
]  # fmt: skip
SEPARATORS = ["\n", "\n", "\n", "\n\n", " ", " ", ", ", ",", "; ", "\t", " | ", ": ", ". ", " and "]
# Labels, names, values and fillers, which the output can spell differently or omit.
RECOGNIZED_WORDS = {
    "name", "system", "stat", "skill", "skills", "skils", "traits", "conditions", "special",
    "notes", "counters", "experience", "value", "fliar", "dexterty", "fair", "good", "great",
    "strenth", "base", "total", "specialist", "is", "at", "and",
}  # fmt: skip
# One or more entries for each question. The test inserts a unique word at each word boundary.
AMBIGUOUS_SHEETS = [
    "good audacity, fair daring. He boxes.", "Flair 6\nFliar Great", "Flair 6\nOccult Fair",
    "Flair 6\nTraits: Daring Good, Sly (lies well)", "Flair 6\nTraits: Shoot first, ask later",
    "Flair 6\nTraits: Sly / Bold", "Flair 6\nConditions: Hurt (-1 leg)", "She is Great at Daring",
    "Flair Good (now Great)", "Flair 6\nSly, Bold", "Flair 6\nSpecial: Occult Fair",
    "Flair 6\nExperience: Fair", "DEX 65\nDexterty 65", "DEX 65\nSkills: Strenth 40",
    "DEX 65\nSkills: Driving (cars)", "DEX 65\nSkills: Driving (cars) (specialist)",
    "DEX 65\nSkills: Driving - trucks", "DEX 65\nSkills: Axe *", "DEX 65\nSkills: Axe. Bow",
    "DEX 65\nSkills: Axe\nArrows: 30", "DEX 65\nSkills: Axe\n-# art by Bo", "DEX 65\nSkils: Axe",
    "DEX 65\nSkills:\nCombat:\n- Axe", "DEX 65\nConditions: Hurt", "DEX 40/65", "DEX 60 → 65",
    "DEX 65\nHorse: STR 80, AGI 40", "DEX,60,65", "Stat,Base,Total\nDEX,60,65", "Grit 400",
    "DEX,65\nSkill,Type\nAxe,specialist", "# Rex, marine\nDEX 65", "Name: Rex (he)\nDEX 65",
]  # fmt: skip


def iter_results(game, text, answers=NO_ANSWERS, rng=None):
    """Yield the sheet for each sequence of answers, or for one random sequence if `rng` is set."""
    assert len(answers.entries) <= len(text), "The questions do not terminate"
    try:
        yield registry.parse_sheet(text, game, DEFAULT_RULES, answers)
    except UserError:
        return
    except ChoiceRequiredError as choice:
        for option in [rng.choice(choice.options)] if rng else choice.options:
            yield from iter_results(game, text, answers.with_answer(choice, [option.value]), rng)


def list_lost_words(text, parsed):
    """Return the words of `text` that are not recognized, saved, or reported in the reply."""
    exported = registry.format_sheet(parsed.name, parsed.sheet, parsed.counters)
    output = " ".join([exported, *parsed.titles, *parsed.blank_names])
    input_words, output_words = (set(re.findall("[a-z]+", s.lower())) for s in (text, output))
    return sorted(input_words - output_words - RECOGNIZED_WORDS)


@GAMES
@FUZZ_SETTINGS
@given(
    parts=st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(SEPARATORS)), max_size=9),
    rng=st.randoms(use_true_random=True),
)
def test_no_word_of_an_accepted_sheet_is_lost(game, parts, rng):
    words = iter(f"z{first}{second}" for first in "bcdfg" for second in "hjklmnp")
    template = "".join(fragment + separator for fragment, separator in parts)
    text = re.sub("@", lambda _: next(words), template)
    for parsed in iter_results(game, text, rng=rng):
        assert list_lost_words(text, parsed) == []
        exported = registry.format_sheet(parsed.name, parsed.sheet, parsed.counters)
        reparsed = registry.parse_sheet(exported, game, DEFAULT_RULES, is_edit=True)
        assert reparsed.sheet == parsed.sheet


@pytest.mark.parametrize("template", AMBIGUOUS_SHEETS)
def test_no_sequence_of_answers_loses_a_word(template):
    game = TURBOPULP if re.search("(?i)flair|daring", template) else GT
    assert list(iter_results(game, template))
    for boundary in re.finditer(r"(?<=\w)\b|$", template):
        for insertion in ("", " zqx", " (zqx)", ". Zqx", ", zqx", " - zqx", ": zqx", "/zqx"):
            text = template[: boundary.start()] + insertion + template[boundary.start() :]
            for parsed in iter_results(game, text):
                assert list_lost_words(text, parsed) == [], text
