"""TurboPulp's calls: validating one, and answering it."""

from collections.abc import Sequence

from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.models import CallPlan, RollContext
from bot.engine.parsing import call_choices
from bot.engine.parsing.name_matching import find_exact_name
from bot.engine.parsing.roll_grammar import Part
from bot.engine.parsing.roll_text import build_note, parse_roll_text, resolve_step_count
from bot.engine.prompts import Answers, Option
from bot.engine.turbopulp.models import Result
from bot.engine.turbopulp.resolver import (
    format_modifier,
    format_subject,
    list_party_skills,
    resolve_flair_typo,
)
from bot.engine.turbopulp.roll_parser import match_name, parse_roll
from bot.engine.turbopulp.rules import CORE_SKILLS, RANKS
from bot.engine.turbopulp.sheet import Sheet


def plan_call(
    text: str, party_sheets: Sequence[Sheet], rules: HouseRules, answers: Answers
) -> CallPlan:
    roll, hash_note = parse_roll_text(text)
    skills = list_party_skills(party_sheets, rules)

    def match_skill(parts: Sequence[Part], start: int) -> tuple[str, int] | None:
        matches, end = match_name(parts, start, skills)
        return (matches[0], end) if len(matches) == 1 and matches[0] not in RANKS else None

    if choice := call_choices.parse_choice(roll, match_skill):
        # The rest of the call parses as it would after a single skill.
        skill = choice.names[0] if choice.names else "Any skill"
        roll, skills = skill + choice.rest, [*skills, skill]
    parsed = parse_roll(roll, skills, answers, is_call=True)
    if parsed.skill and parsed.rank:
        raise UserError("Each player rolls their own rank, so leave it out: `/call flair`.")
    if party_sheets:
        parsed = resolve_flair_typo(parsed, answers)
    subject = call_choices.escape_keywords(format_subject(parsed.skill, parsed.rank))
    return CallPlan(
        (choice.format_subject() if choice else subject) + format_modifier(parsed.modifier),
        build_note(text, parsed.words, hash_note),
        parsed.step_count or resolve_step_count(parsed.words, "successes needed", answers),
    )


def resolve_call(call_text: str, context: RollContext[Sheet]) -> str:
    if not (choice := call_choices.find_choice(call_text)):
        return call_text
    sheet = context.sheet or Sheet()

    def make_option(skill: str) -> Option:
        rank = sheet.get_rank(skill)
        label = f"{skill}: {rank.label} ({rank.value})" if rank else skill
        return Option(skill, label, CORE_SKILLS.get(skill, ""))

    options = map(make_option, choice.names or sheet.list_skills(context.rules))
    return context.answers.require_choice("Which skill?", options) + choice.rest


def matches_call(call_text: str, result: Result) -> bool:
    """The skill must match, and the modifier if the call has one."""
    check, (subject, modifier) = result.check, call_choices.split_subject(call_text)
    if modifier not in {"", format_modifier(check.modifier)}:
        return False
    if choice := call_choices.find_choice(call_text):
        return bool(
            check.skill and (not choice.names or find_exact_name(check.skill, choice.names))
        )
    return bool(find_exact_name(format_subject(check.skill, check.rank), [subject]))
