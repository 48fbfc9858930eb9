"""Resolution of GT roll text against a sheet into a `Check`, prompting for missing values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import structs

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.gt.models import Check, Result
from bot.engine.gt.name_lookup import Names
from bot.engine.gt.pools import (
    EMPTY_SHEET,
    make_mismatch_error,
    resolve_named_stat,
    resolve_pool,
    validate_pool,
)
from bot.engine.gt.roll_parser import ParsedRoll, has_difficulty, parse_roll, quote_notation
from bot.engine.gt.rules import DIFFICULTIES, Training
from bot.engine.gt.sheet import STANDARD_STATS, Sheet, Skill
from bot.engine.gt.training import SkillChoice, resolve_skill
from bot.engine.models import RollContext, RollPlan
from bot.engine.parsing.name_matching import filter_names, find_exact_name
from bot.engine.parsing.roll_text import build_note, parse_roll_text
from bot.engine.prompts import NO_ANSWERS, Answers, FormField, FormRequiredError, Option
from bot.engine.text import (
    escape_markdown,
    normalize_punctuation,
    normalize_whitespace,
)

_OFF_SHEET_TRAININGS = {Training.RELATED, Training.UNTRAINED}


def plan_roll(text: str, context: RollContext[Sheet]) -> RollPlan[Sheet, Result]:
    sheet = context.sheet or EMPTY_SHEET
    roll, hash_note = parse_roll_text(text, sheet.trainings)
    if context.answers.entries:
        parsed = parse_roll(roll, Names(sheet.stats, sheet.trainings), context.answers)
    else:
        parsed = _parse_without_answers(roll, tuple(sheet.stats), tuple(sheet.trainings))
    check, updated_sheet = resolve_pool(parsed, context)
    validate_pool(check)
    choice = resolve_skill(parsed, sheet.trainings, context.answers)
    if not parsed.difficulty:
        check = structs.replace(check, called_difficulty=prompt_for_difficulty(context.answers))
    check, updated_sheet = apply_skill(check, choice, sheet, updated_sheet)
    note, count = build_note(text, choice.words, hash_note), parsed.step_count or 1
    return RollPlan(check, updated_sheet, note=note, is_bare=not parsed.stat, count=count)


@lru_cache(maxsize=512)
def _parse_without_answers(
    roll: str, stats: tuple[str, ...], skills: tuple[str, ...]
) -> ParsedRoll:
    return parse_roll(roll, Names(stats, skills), NO_ANSWERS)


def apply_skill(
    check: Check, choice: SkillChoice, sheet: Sheet, updated_sheet: Sheet | None
) -> tuple[Check, Sheet | None]:
    """Return `check` with the skill of `choice`, and the sheet if a stat or skill was added."""
    if choice.is_new:
        skills = (*sheet.skills, Skill(choice.skill, choice.training))
        updated_sheet = sheet = structs.replace(updated_sheet or sheet, skills=skills)
    is_override = bool(choice.skill) and sheet.trainings.get(choice.skill) is not choice.training
    check = structs.replace(
        check, skill=choice.skill, training=choice.training, overrides_training=is_override
    )
    return check, updated_sheet


def assign_stat(
    result: Result, context: RollContext[Sheet], name: str = ""
) -> tuple[Result, Sheet | None]:
    """Assign a stat to a `result` that has none. Also return the sheet if the stat was added."""
    check, sheet, value = result.check, context.sheet or EMPTY_SHEET, ""
    if check.stat:
        raise UserError("That roll's stat is already settled.")
    min_value = (check.unmodified_pool + sheet.get_penalty("")) * 10
    value_range, example_value = f"{min_value} to {min_value + 9}", min_value + 5
    if not name:
        fields = [
            FormField("Stat", placeholder="DEX", max_length=limits.MAX_NAME_LENGTH),
            FormField(
                f"Its value ({value_range})",
                str(check.typed_value or ""),
                placeholder=str(example_value),
                description="The last digit is how many points you can burn. It is remembered.",
                required=False,
            ),
        ]
        name, value = context.answers.require_form(
            FormRequiredError("Which stat was that?", fields)
        )
    text = normalize_whitespace(normalize_punctuation(f"{name} {value}"))
    parsed = parse_roll(text, Names(sheet.stats), context.answers, is_stat_form=True)
    has_extra_text = parsed.skill or parsed.difficulty or parsed.step_count or parsed.dice_modifier
    if not parsed.stat or has_extra_text:
        raise UserError(f"Give a stat and its value, from {value_range}: `DEX {example_value}`.")
    if parsed.number is None and not sheet.find_stat(parsed.stat, context.balances):
        raise UserError(f"Give {escape_markdown(parsed.stat)} a value, from {value_range}.")
    stat, updated_sheet = resolve_named_stat(parsed._replace(dice_count=None), sheet, context)
    conditions = check.conditions
    # A candidate matched when the dice were rolled, even if a Condition was added since.
    if stat.name not in check.candidates or stat.pool != check.base_pool:
        if stat.pool - sheet.get_penalty(stat.name) != check.unmodified_pool:
            raise make_mismatch_error(stat, sheet, check.unmodified_pool)
        conditions = sheet.list_penalties(stat.name)
    check = structs.replace(check, was_saved=updated_sheet is not None, conditions=conditions)
    return structs.replace(result, check=check).with_stat(stat), updated_sheet


def list_party_names(party_sheets: Sequence[Sheet]) -> Names:
    return Names(
        dict.fromkeys(name for sheet in party_sheets for name in sheet.stats),
        dict.fromkeys(name for sheet in party_sheets for name in sheet.trainings),
    )


def format_roll_text(result: Result, *, includes_training: bool = True) -> str:
    check = result.check
    if check.stat:
        subject = check.stat.name
    elif check.typed_value and check.base_pool > 1:  # 10 to 19 could be a number of dice
        subject = str(check.typed_value)
    else:
        subject = f"{check.unmodified_pool}d10"
    words = [check.skill]
    is_off_sheet = check.overrides_training or check.training in _OFF_SHEET_TRAININGS
    if includes_training and (is_off_sheet or (check.training.shift and not check.skill)):
        # A leading number could be a value, and C#'s `#` starts a note unless `vs` follows it.
        is_plain_name = check.skill[:1].isalpha() and "#" not in check.skill
        words.insert(1 if is_plain_name else 0, check.training)
    skill = " ".join(words).strip()
    return subject + format_suffix(check.dice_modifier, skill, check.called_difficulty)


def format_suffix(
    dice_modifier: int, skill: str, difficulty: int, *, is_delimited: bool = False
) -> str:
    """Return the roll text after the stat. `is_delimited` puts a plus sign before any `skill`."""
    modifier = f" {dice_modifier:+}d" if dice_modifier else ""
    # The plus sign stops a skill such as 50 Cal from parsing as the stat's value.
    delimiter = " + " if is_delimited or skill[:1].isdecimal() else " "
    return f"{modifier}{skill and delimiter}{quote_notation(skill)} vs {difficulty}"


def suggest_rolls(text: str, context: RollContext[Sheet]) -> Iterator[str]:
    sheet = context.sheet or EMPTY_SHEET
    first_word, space, rest = text.partition(" ")
    if not space:
        yield from filter_names(first_word, sheet.stats or STANDARD_STATS)
    if not first_word or has_difficulty(text):
        return
    skills = sheet.trainings
    skill_prefix = rest.lstrip("+ ")
    if space or find_exact_name(first_word, sheet.stats):
        matching_skills = filter_names(
            skill_prefix, [*skills, *Training] if skill_prefix else skills
        )
        yield from (
            f"{first_word} {skill}"
            for skill in matching_skills[:14]
            if not find_exact_name(skill_prefix, [skill])
        )
    *leading_words, last_word = text.split()
    is_partial_marker = leading_words and last_word.lower() in {"v", "vs", "v.", "vs."}
    prefix = " ".join(leading_words) if is_partial_marker else text.strip()
    yield from (f"{prefix} vs {difficulty}" for difficulty in (5, 6, 7, 8, 9, 10, 4, 3, 2, 1))


def prompt_for_difficulty(answers: Answers) -> int:
    prompt_text = "What difficulty did the GM set? A typed roll can end with it, as in `vs 5`."
    options = (Option(label, label) for label in map(str, DIFFICULTIES))
    return int(answers.require_choice(prompt_text, options))
