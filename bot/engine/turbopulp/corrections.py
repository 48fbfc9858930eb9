"""Resolving a TurboPulp roll again, with the same dice."""

from msgspec import structs

from bot.engine.errors import UserError
from bot.engine.models import Correction, RollContext
from bot.engine.parsing.roll_grammar import PartKind, parse_check
from bot.engine.parsing.roll_text import build_note, is_filler, parse_roll_text, reject_repeat
from bot.engine.turbopulp.models import Result
from bot.engine.turbopulp.resolver import format_subject, resolve_flair_typo, resolve_roll
from bot.engine.turbopulp.roll_parser import parse_roll
from bot.engine.turbopulp.sheet import Sheet

_USAGE_HINT = "Try `/correct daring` or `/correct +1`."


def correct_roll(
    result: Result, text: str, context: RollContext[Sheet]
) -> Correction[Sheet, Result]:
    original, sheet = result.check, context.sheet or Sheet()
    roll, hash_note = parse_roll_text(text)
    kinds = {part.kind for part in parse_check(roll) if not is_filler(part)}
    keeps_subject = kinds <= {PartKind.MODIFIER, PartKind.STEPS}
    if keeps_subject:
        roll = f"{format_subject(original.skill, original.rank)} {roll}"
    skills = [*sheet.list_recognized_skills(context.rules), *filter(None, [original.skill])]
    parsed = parse_roll(roll, skills, context.answers)
    reject_repeat(parsed.step_count, _USAGE_HINT)
    if context.sheet:
        parsed = resolve_flair_typo(parsed, context.answers)
    parsed = parsed._replace(
        skill=parsed.skill or original.skill,
        modifier=parsed.modifier if PartKind.MODIFIER in kinds else original.modifier,
    )
    is_same_skill = parsed.skill == original.skill
    if is_same_skill and not parsed.rank and parsed.skill not in sheet.ranks:
        parsed = parsed._replace(rank=None if sheet.is_complete else original.rank)
    check, updated_sheet, spend = resolve_roll(parsed, context)
    check = structs.replace(
        check,
        rank=original.rank if keeps_subject else check.rank,
        forward=original.forward,
        # A Condition that was added after the roll, perhaps as its cost, does not apply to it.
        conditions=original.conditions if is_same_skill else check.conditions,
    )
    if check.description == original.description:
        raise UserError(f"That is what was rolled, so nothing changed. {_USAGE_HINT}")
    note = build_note(text, parsed.words, hash_note)
    return Correction(Result(check, result.dice), spend, updated_sheet, note)
