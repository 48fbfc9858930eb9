"""Shared input handling: notes, steps, names, escaping and prompts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine.dice import roll_die
from bot.engine.parsing.name_matching import (
    filter_names,
    find_exact_name,
    find_prefix_matches,
    find_similar_names,
    find_unique_name,
    split_name_list,
    validate_name,
)
from bot.engine.parsing.roll_grammar import parse_check
from bot.engine.parsing.roll_text import join_parts, parse_roll_text, split_steps
from bot.engine.parsing.suggestions import format_suggestion_label
from bot.engine.prompts import NO_ANSWERS, ChoiceRequiredError, FormField, FormRequiredError, Option
from bot.engine.text import escape_markdown, strip_markdown, truncate_text

from .support import (
    FUZZ_SETTINGS,
    capture_error_message,
    capture_prompt,
)


@pytest.mark.parametrize(
    ("text", "roll", "note"),
    [
        ("flair - 1 # off the Chandelier!", "flair - 1", "off the Chandelier!"),
        ("flair＃one # two", "flair", "one # two"),
        ("flair # a\nStrong Hit", "flair", "a Strong Hit"),
        ("dex c# vs 5 #hack", "dex c# vs 5", "hack"),
        (format_suggestion_label("flair # why", "Flair: Great 6"), "flair", "why"),
    ],
)
def test_a_note_follows_the_hash(text, roll, note):
    assert parse_roll_text(text, ["C#"]) == (roll, note)


def test_a_roll_is_at_most_300_characters():
    assert parse_roll_text("flair #".ljust(300, "x")).roll == "flair"
    assert "limit is 300" in capture_error_message(parse_roll_text, "flair #".ljust(301, "x"))
    assert "limit is 300" in capture_error_message(parse_roll_text, "ﷺ" * 100)


@pytest.mark.parametrize(
    ("text", "roll", "step_count"),
    [
        ("flair", "flair", 1),
        ("flair ×3", "flair", 3),
        ("3x flair", "flair", 3),
        ("flair, 3 times", "flair", 3),
        ("dex vs 5 x 3", "dex vs 5", 3),
        ("dex vs 5 times 3", "dex vs 5", 3),
        ("dex vs 5x3", "dex vs 5", 3),
        ("dex x30 vs 5", "dex vs 5", 30),
        ("dex 5", "dex 5", 1),
    ],
)
def test_a_step_count_is_split_from_the_roll(text, roll, step_count):
    parts, parsed_count = split_steps(parse_check(parse_roll_text(text).roll))
    assert (join_parts(parts).strip(","), parsed_count or 1) == (roll, step_count)


@pytest.mark.parametrize(
    ("text", "expected_message"), [("flair x31", "30"), ("flair x0", "at least one")]
)
def test_steps_have_limits(text, expected_message):
    assert expected_message in capture_error_message(split_steps, parse_check(text))


@pytest.mark.parametrize("text", ["o’malley ", "O’MALLEY", "omalley", "Ó Malley"])
def test_name_matching_ignores_case_spacing_and_accents(text):
    assert find_exact_name(text, ["O'Malleys", "O'Malley"]) == "O'Malley"


def test_an_exact_name_takes_precedence_over_a_prefix_match():
    assert find_unique_name("jack", ["Jackie", "Jack"]) == "Jack"
    assert "Jackie or Jack" in capture_error_message(find_unique_name, "ja", ["Jackie", "Jack"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("gregroy", ["Gregory Levine"]), ("levine", ["Gregory Levine"]), ("it", [])],
)
def test_only_likely_typos_have_a_similar_name(text, expected):
    assert find_similar_names(text, ["Gregory Levine", "Dexterity"]) == expected


def test_a_name_is_1_to_60_visible_characters():
    assert validate_name(" a\u202e\n" + "x" * 58) == "a " + "x" * 58
    assert "limit is 60" in capture_error_message(validate_name, "x" * 61)
    assert "empty" in capture_error_message(validate_name, " \u200b")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Ace_", r"\*\*Ace\_"),
        ("ends in \\", "ends in \\\\"),
        ("||`x`||", r"\|\|\`x\`\|\|"),
        ("[x](https://a.example)", r"\[x\](https\://a.example)"),
        ("<@1>", r"\<@1\>"),
    ],
)
def test_markdown_syntax_is_escaped(text, expected):
    assert escape_markdown(text) == expected


@FUZZ_SETTINGS
@given(st.text("\\*_~|`[]<>#:/-a "))
def test_strip_markdown_inverts_escape_markdown(text):
    assert strip_markdown(escape_markdown(text)) == text


@pytest.mark.parametrize(
    ("text", "max_length", "expected"),
    [
        ("abcd", 4, "abcd"),
        ("abcde", 4, "abc…"),
        (r"ab\*c", 4, "ab…"),
        ("abe\u0301c", 4, "ab…"),
        ("ae\u0301bc", 4, "ae\u0301…"),
        ("🇫🇷🇩🇪🇯🇵", 4, "🇫🇷…"),
        ("a👩\u200d🚀b", 4, "a…"),
    ],
)
def test_truncation_never_splits_a_grapheme_or_an_escape(text, max_length, expected):
    assert truncate_text(text, max_length) == expected


def test_an_answer_is_valid_only_while_its_option_exists():
    choice = ChoiceRequiredError("Which?", [Option("a", "A"), Option("b", "B")])
    answers = NO_ANSWERS.with_answer(choice, ["b"])
    assert answers.require_choice("Which?", choice.options) == "b"
    assert capture_prompt(answers.require_choice, "Which?", choice.options[:1]).text == "Which?"


def test_a_form_with_a_stale_base_state_reopens_with_its_input():
    answers = NO_ANSWERS.with_answer(
        FormRequiredError("Edit", [FormField("Sheet")], base_state="old"), ["DEX 65"]
    )
    form = capture_prompt(
        answers.require_form, FormRequiredError("Edit", [FormField("Sheet")], base_state="new")
    )
    assert (form.fields[0].value, form.base_state) == ("DEX 65", "new")


def test_roll_die_returns_every_face_and_no_other():
    assert {roll_die(10) for _ in range(2000)} == set(range(1, 11))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rex", ["🔥 Rex"]),
        ("re", ["🔥 Rex", "Rexford"]),
        ("❄ rex", []),
        ("soren", ["Søren 🧙🏽"]),
        ("lukasz", ["Łukasz"]),
        ("holt jr", ["Holt, Jr."]),
        ("🐺", ["🐺"]),
        ("c", ["C#", "Climbing"]),
    ],
)
def test_a_name_is_found_without_its_emoji_or_accents(query, expected):
    names = ["🔥 Rex", "Rexford", "Søren 🧙🏽", "Łukasz", "Holt, Jr.", "🐺", "C#", "Climbing"]
    assert find_prefix_matches(query, names) == expected
    assert set(expected) <= set(filter_names(query, names))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("holt, jr., Ann", ["holt, jr.", "Ann"]),
        ("Holt, Ann and Bo;", ["Holt", "Ann", "Bo"]),
        ("@Ann & salt and pepper, R@t", ["Ann", "salt and pepper", "R@t"]),
    ],
)
def test_a_list_is_not_split_inside_a_name(text, expected):
    assert split_name_list(text, ["Holt", "Holt, Jr.", "Salt and Pepper", "R@t"]) == expected
