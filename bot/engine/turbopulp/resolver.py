"""Resolution of TurboPulp roll text against a sheet into a `Check`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from bot.engine.balances import EntryKind, Spend
from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.models import RollContext, RollPlan
from bot.engine.parsing.name_matching import filter_names, find_exact_name
from bot.engine.parsing.roll_text import build_note, parse_roll_text
from bot.engine.prompts import NO_ANSWERS, Answers, Option
from bot.engine.text import escape_markdown
from bot.engine.turbopulp.models import Check, Result
from bot.engine.turbopulp.roll_parser import ParsedRoll, parse_roll
from bot.engine.turbopulp.rules import RANKS, Rank, has_use_limit
from bot.engine.turbopulp.sheet import Sheet

_EMPTY_SHEET = Sheet()


def plan_roll(text: str, context: RollContext[Sheet]) -> RollPlan[Sheet, Result]:
    sheet = context.sheet or _EMPTY_SHEET
    roll, hash_note = parse_roll_text(text)
    skills = tuple(sheet.list_recognized_skills(context.rules))
    if context.answers.entries:
        parsed = parse_roll(roll, skills, context.answers)
    else:
        parsed = _parse_without_answers(roll, skills)
    if context.sheet:
        parsed = resolve_flair_typo(parsed, context.answers)
    return RollPlan(
        *resolve_roll(parsed, context),
        is_one_off=not parsed.skill,
        note=build_note(text, parsed.words, hash_note),
        count=parsed.step_count or 1,
    )


@lru_cache(maxsize=512)
def _parse_without_answers(roll: str, skills: tuple[str, ...]) -> ParsedRoll:
    return parse_roll(roll, skills, NO_ANSWERS)


def resolve_roll(
    parsed: ParsedRoll, context: RollContext[Sheet]
) -> tuple[Check, Sheet | None, Spend | None]:
    """Return the check, the sheet if the roll adds a rank to it, and any special skill use."""
    sheet = context.sheet or _EMPTY_SHEET
    skill, explicit_rank, modifier = parsed.skill, parsed.rank, parsed.modifier
    if not skill and explicit_rank:
        return Check(explicit_rank, modifier=modifier), None, None
    sheet_rank = sheet.get_rank(skill)
    if sheet_rank and explicit_rank not in {None, sheet_rank}:
        raise UserError(
            f"The sheet has {escape_markdown(skill)} at {sheet_rank.label}. Roll it without a "
            "rank, as in `/roll flair` or `/roll flair +1`, or change the sheet with "
            "`/character edit`."
        )
    rank = sheet_rank or explicit_rank or _prompt_for_rank(skill, sheet, context.answers)
    use_count, spend = None, None
    if has_use_limit(skill):
        previous_uses = context.balances.get_total(EntryKind.SKILL_USE, skill)
        use_count = (previous_uses + 1, context.rules.special_uses)
        spend = Spend(EntryKind.SKILL_USE, skill)
    check = Check(
        rank,
        skill,
        modifier,
        forward=context.balances.get_total(EntryKind.FORWARD),
        conditions=tuple(
            (condition.name, condition.penalty)
            for condition in sheet.conditions
            if condition.affects_skill(skill)
        ),
        use_count=use_count,
        traits=sheet.list_unused_traits(context.balances),
        was_saved=not sheet_rank,
    )
    updated_sheet = None if sheet_rank else sheet.with_ranks({skill: rank})
    return check, updated_sheet, spend


def compute_scores(context: RollContext[Sheet]) -> dict[str, int | None]:
    """Return the score that each skill would roll with now, or None if its rank is not set."""
    sheet = context.sheet or _EMPTY_SHEET
    return {
        skill: sheet.get_rank(skill) and resolve_roll(ParsedRoll(skill), context)[0].score
        for skill in sheet.list_skills(context.rules)
    }


def list_party_skills(party_sheets: Sequence[Sheet], rules: HouseRules) -> list[str]:
    return [
        skill
        for sheet in party_sheets or [_EMPTY_SHEET]
        for skill in sheet.list_recognized_skills(rules)
    ]


def format_roll_text(result: Result, *, includes_training: bool = True) -> str:
    """`includes_training` has no effect: a skill's rank always comes from the sheet."""
    check = result.check
    return format_subject(check.skill, check.rank) + format_modifier(check.modifier)


def format_subject(skill: str, rank: Rank | None) -> str:
    return f"{rank.label} ({rank.value})" if rank and not skill else skill


def format_modifier(modifier: int) -> str:
    return f" {modifier:+}" if modifier else ""


def suggest_rolls(text: str, context: RollContext[Sheet]) -> Iterator[str]:
    sheet = context.sheet or _EMPTY_SHEET
    skills = sheet.list_skills(context.rules)
    yield from filter_names(text, skills)
    if skill := find_exact_name(text, skills):
        ranks = () if sheet.get_rank(skill) else list(RANKS)[2:8]
        yield from (f"{skill} {suffix}" for suffix in (*ranks, "+1", "-1"))


def resolve_flair_typo(parsed: ParsedRoll, answers: Answers) -> ParsedRoll:
    if parsed.skill or parsed.rank is not Rank.FAIR or parsed.has_score:
        return parsed
    options = [Option("skill", "Flair, from my sheet"), Option("rank", "A one-off at Fair (4)")]
    is_typo = answers.require_choice("Did you mean the skill **Flair**?", options) == "skill"
    return parsed._replace(skill="Flair", rank=None) if is_typo else parsed


def _prompt_for_rank(skill: str, sheet: Sheet, answers: Answers) -> Rank:
    """Prompt with the spread's unassigned ranks and Poor first, and then the other ranks."""
    prompt_text = (
        f"What is your **{escape_markdown(skill)}**? Rolling it puts the rank on your sheet."
    )
    descriptions = dict.fromkeys(sheet.unassigned_ranks, "Not yet placed on your sheet")
    descriptions[Rank.POOR] = "Every skill outside your spread"
    options = (
        Option(rank.name, f"{rank.label} ({rank.value})", descriptions.get(rank, ""))
        for rank in dict.fromkeys([*descriptions, *Rank])
    )
    return Rank[answers.require_choice(prompt_text, options)]
