"""Parsing, evaluation and formatting of the text after `/dice`."""

import itertools

import msgspec
import pytest

from bot.engine import registry

from .support import (
    capture_error_message,
    capture_prompt,
    list_labels,
    make_roller,
    plan_expression,
    roll_expression,
)


@pytest.mark.parametrize(
    ("text", "faces", "subject", "title"),
    [
        ("3d6!", [6, 6, 1, 2, 3], "3d6!", "18"),
        ("2d10e10", [10, 4, 9], "2d10!", "23"),
        ("2d10e9", [9, 4, 8], "2d10e9", "21"),
        ("2d6 - -1", [2, 5], "2d6+1", "8"),
        ("d4 + 2 d 6", [1, 2, 5], "1d4+2d6", "8"),
        ("4d6k3", [2, 5, 1, 6], "4d6kh3", "13"),
        ("2d20kl", [7, 12], "2d20kl1", "7"),
        ("4d6d1", [2, 5, 1, 6], "4d6dl1", "13"),
        ("4d6dl", [2, 5, 1, 6], "4d6dl1", "13"),
        ("4d6 dh1", [2, 5, 1, 6], "4d6dh1", "8"),
        ("4d6 d1", [2, 5, 1, 6, 1], "4d6; 1d1", "14, 1"),
        ("5d10>=7", [7, 6, 10, 1, 2], "5d10>=7", "2 successes"),
        ("3d10>7", [7, 8, 1], "3d10>7", "1 success"),
        ("3d6 ≤ 2", [2, 3, 1], "3d6<=2", "2 successes"),
        ("3d6=6", [6, 3, 1], "3d6=6", "1 success"),
        ("5d10 t8 f1", [8, 9, 10, 1, 7], "5d10>=8f1", "2 successes"),
        ("2d10<=3f10", [10, 10], "2d10<=3f10", "-2 successes"),
        ("2d10!>=7", [10, 7, 3], "2d10!>=7", "2 successes"),
        ("2d10>=7+2", [7, 3], "(2d10>=7)+2", "3"),
        ("2d10>=7 + 1d10>=9", [7, 3, 9], "(2d10>=7)+(1d10>=9)", "2"),
        ("d20+5 >= 15", [10], "1d20+5>=15", "Success (15)"),
        ("d20+5 vs 15", [9], "1d20+5>=15", "Failure (14)"),
        ("2d6+1d4>=7", [3, 3, 1], "2d6+1d4>=7", "Success (7)"),
        ("(2d6)>=7", [3, 4], "(2d6)>=7", "Success (7)"),
        ("1+2d6*3", [2, 5], "1+2d6*3", "22"),
        ("(1+2d6)*-3", [2, 5], "(1+2d6)*-3", "-24"),
        ("10-d8/2", [7], "10-1d8/2", "7"),
        ("max(d20, d20)+1", [4, 9], "max(1d20,1d20)+1", "10"),
        ("min(2d6,7)", [6, 5], "min(2d6,7)", "7"),
        ("3d6min2max5", [1, 3, 6], "3d6min2max5", "10"),
        ("4dF+1", [1, 2, 3, 3], "4dF+1", "2"),
        ("2dFk1", [1, 3], "2dFkh1", "1"),
        ("d00", [100], "1d100", "100"),
        *((f"2{letter}6+1", [2, 5], "2d6+1", "8") for letter in "wWtkдк"),
        ("d20; d6", [11, 2], "1d20; 1d6", "11, 2"),
        ("d20+5 2d6+3", [11, 2, 3], "1d20+5; 2d6+3", "16, 8"),
        *(
            (text, [1, 2, 6, 3], "2d6kh1 x2", "2, 6")
            for text in ("2 2d6k1", "2#2d6k1", "2 # 2d6k1", "2d6k1 x2", "repeat(2d6k1, 2)")
        ),
    ],
)
def test_each_form_is_parsed_and_evaluated(text, faces, subject, title):
    result = roll_expression(text, make_roller(*faces))
    assert (result.subject, result.title, len(result.dice)) == (subject, title, len(faces))


@pytest.mark.parametrize(
    ("text", "subject", "note"),
    [
        ("8d6 fireball", "8d6", "fireball"),
        ("d20+5 to hit the orc! # again", "1d20+5", "to hit the orc! again"),
        ("d20 (dex save)", "1d20", "(dex save)"),
        ("d20: go 👩\u200d🚀", "1d20", "go 👩\u200d🚀"),
        ("d20 # 2d6 adv", "1d20", "2d6 adv"),
        ("2#d6 # stats", "1d6 x2", "stats"),
    ],
)
def test_trailing_words_are_a_note(text, subject, note):
    plan = plan_expression(text)
    assert (plan.description, plan.note) == (subject, note)


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("d20+5 adv", ["2d20kh1+5", "1d20+5"]),
        ("d20 disadvantage -1", ["2d20kl1-1", "1d20-1", "1d20"]),
        ("4d6 drop lowest", ["4d6dl1", "4d6"]),
        ("4d6 drop the highest 2", ["4d6dh2", "4d6"]),
        ("2d6 keep watch", ["2d6kh1", "2d6"]),
        ("2d6 fire + 1d4 cold", ["2d6+1d4", "2d6"]),
        ("d20 and d6", ["1d20; 1d6", "1d20+1d6", "1d20"]),
        ("4d6 r1", ["4d6"]),
        ("4d6 ron1", ["4d6"]),
        ("d20 secret", ["1d20"]),
        ("2d6x3", ["2d6*3", "2d6 x3"]),
        ("2d6 ×3", ["2d6*3", "2d6 x3"]),
        ("3x 2d6", ["3*2d6", "2d6 x3"]),
        ("6d10 vs 5", ["6d10>=5", "(6d10)>=5"]),
        ("d100 vs 45", ["(1d100)<=45", "(1d100)>=45"]),
        ("d20+5 d6", ["1d20+5d6", "1d20+5; 1d6"]),
        ("5k3", ["5d3", "5d10kh3"]),
    ],
)
def test_text_with_two_interpretations_prompts_with_each(text, subjects):
    labels = list_labels(capture_prompt(plan_expression, text))
    assert [plan_expression(text, label).description for label in labels] == subjects


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("21#d6", "limit is 20 rolls"),
        ("9" * 99 + "#d6", "limit is 20 rolls"),
        ("20#6d6", "limit is 100 dice"),
        ("20#d6+1+2+3", "limit is 60 parts"),
        ("d6" + "+1" * 20, "limit is 20 parts"),
        ("(" * 140 + "d6" + ")" * 140, "limit is 20 brackets"),
        ("d6+1000001", "limit is 1,000,000"),
        ("0#d6", "0 times"),
        ("d1!", "must explode"),
        ("3d6e1", "must explode"),
        ("3d6!!", "two options"),
        ("4d6d1k3", "two options"),
        ("2d6d2", "leave one"),
        ("5d10f1", "needs a target"),
        ("1+2d6>=7+1", "brackets"),
        ("d20+5>=10+d4", "“+d4”"),
        ("4d6r1", "“r1”"),
        ("d6*1.5", "“.5”"),
        ("(d6", "not complete"),
    ],
)
def test_an_invalid_expression_is_rejected_before_any_die_is_rolled(text, expected_message):
    assert expected_message in capture_error_message(plan_expression, text)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("d6/(d2-2)", "divides by zero"), ("d6*1000000*1000000", "for a total")],
)
def test_a_total_that_cannot_be_shown_is_rejected(text, expected_message):
    assert expected_message in capture_error_message(roll_expression, text, lambda sides: sides)


def test_explosions_stop_at_the_limit_and_the_card_says_so():
    result = roll_expression("2d6! x2", lambda sides: sides)
    assert len(result.dice) == 4 + 50
    assert "limit of 50 extra dice" in result.format_lines()[-1]


@pytest.mark.parametrize(
    ("text", "faces", "expected"),
    [
        ("3d6!k2-1", [6, 2, 1, 4], ["**3d6!kh2-1**", "🎲 (6! ~~2~~ ~~1~~ 4) − 1"]),
        ("4dF*2", [1, 2, 3, 3], [r"**4dF\*2**", "🎲 (− 0 + +) × 2"]),
        ("2d6min2 x2", [1, 3, 4, 5], ["**2d6min2 x2**", "🎲 (1→2 3) → **5**", "🎲 (4 5) → **9**"]),
        ("3d10t8f1", [8, 1, 5], [r"**3d10\>=8f1**", "🎲 (**8** __1__ 5)"]),
    ],
)
def test_the_card_shows_each_die(text, faces, expected):
    assert roll_expression(text, make_roller(*faces)).format_lines()[: len(expected)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "20#5d1000e2max999>=2f1*1000000/1000000>=1000000",
        "20#5d1000!k1max999-1000000-1000000>=1000000",
        ";".join(f"5d1000e{face}max999t2" for face in range(2, 17)),
        "100d1000e2k1max999" + "+1000000" * 19,
    ],
)
def test_the_card_fits_at_the_limits(text):
    result = roll_expression(text, lambda sides: sides)
    assert len("\n".join(result.format_lines())) <= 3500
    assert len(result.title) <= 250


def test_a_result_in_the_first_stored_format_keeps_its_total_and_dice():
    stored = (
        b'{"type":"sum","terms":[{"count":4,"sides":6,"keep":3,"faces":[2,5,1,6]},'
        b'{"count":2,"sides":20,"negative":true,"keep":-1,"faces":[9,4]},{"count":1}]}'
    )
    result = msgspec.json.decode(stored, type=registry.Result)
    assert (result.title, result.subject) == ("10", "4d6kh3-2d20kl1+1")
    assert result.dice == (2, 5, 1, 6, 9, 4)
    assert msgspec.json.encode(roll_expression(result.subject, make_roller(*result.dice))) == stored


@pytest.mark.parametrize("operators", list(itertools.product("+-*/", repeat=3)))
def test_operator_precedence_matches_python(operators):
    template = "{{}}{}{{}}{}{{}}{}{{}}".format(*operators)
    expected = eval(template.replace("/", "//").format(17, 7, 3, 2))
    result = roll_expression(template.format("d20", 7, "d4", 2), make_roller(17, 3))
    assert result.title == str(expected)


@pytest.mark.parametrize(
    ("text", "subject", "total"),
    [
        ("2d6+1", "2d6+1", 8),
        ("2 D 6 − 1", "2d6-1", 6),
        ("4d6kh3", "4d6kh3", 13),
        ("4d6 keep lowest 2", "4d6kl2", 3),
        ("d100", "1d100", 2),
        ("d% - d6", "1d100-1d6", -3),
    ],
)
def test_an_expression_is_parsed_and_totaled(text, subject, total):
    result = roll_expression(text, make_roller(2, 5, 1, 6))
    assert (result.subject, result.title) == (subject, str(total))


def test_the_largest_dice_term_is_accepted():
    assert roll_expression("100d1000", lambda sides: sides).title == "100000"


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("101d6", "limit is 100 dice"),
        ("60d6+41d6", "limit is 100 dice"),
        ("d1001", "limit is 1,000 sides"),
        ("d0", "no sides"),
        ("5", "no dice"),
        ("2d6; 1", "“1”"),
        ("2d6+banana", "banana"),
        ("2d6kh3", "keep from 1 to 2"),
    ],
)
def test_an_invalid_expression_rolls_no_dice(text, expected_message):
    message = capture_error_message(roll_expression, text, make_roller())
    assert expected_message in message
    assert "`/dice d100`" in message


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("two d6", "2d6"),
        ("5d6 4+", "5d6>=4"),
        ("2(d6+1)", "2*(1d6+1)"),
        ("1-100", "1d100"),
        ("d20 5", "1d20+5"),
        ("d20+5 vs ac 14", "1d20+5>=14"),
    ],
)
def test_unsupported_notation_is_offered_in_its_supported_form(text, notation):
    assert plan_expression(text, f"Roll {notation}").description == notation
