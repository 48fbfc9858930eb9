"""Resolving a GT roll again, with the same dice."""

from msgspec import structs

from bot.engine.errors import UserError
from bot.engine.gt import name_lookup
from bot.engine.gt.models import Check, Result
from bot.engine.gt.name_lookup import Names
from bot.engine.gt.pools import resolve_pool
from bot.engine.gt.resolver import apply_skill
from bot.engine.gt.roll_parser import ParsedRoll, parse_roll
from bot.engine.gt.sheet import Sheet
from bot.engine.gt.training import SkillChoice, resolve_skill
from bot.engine.models import Correction, RollContext
from bot.engine.parsing.name_matching import find_prefix_matches
from bot.engine.parsing.roll_grammar import PartKind, parse_check
from bot.engine.parsing.roll_text import build_note, is_filler, parse_roll_text, reject_repeat
from bot.engine.text import format_count

_USAGE_HINT = "Try `/correct vs 7` or `/correct dex brawling vs 5`."
_NO_SKILL = "no skill"
_NUMBER_KINDS = {PartKind.NUMBER, PartKind.DIFFICULTY}
_SUBJECT_KINDS = {PartKind.WORD, PartKind.NUMBER, PartKind.POOL}


def correct_roll(
    result: Result, text: str, context: RollContext[Sheet]
) -> Correction[Sheet, Result]:
    original, sheet = result.check, context.sheet or Sheet()
    stat_name = original.stat.name if original.stat else ""
    names = Names(dict.fromkeys(filter(None, [*sheet.stats, stat_name])), sheet.trainings)
    roll, hash_note = parse_roll_text(text, sheet.trainings)
    if not _starts_with_pool(roll, names):
        roll = f"{stat_name or f'{original.unmodified_pool}d10'} {roll}"
    parsed = parse_roll(roll, names, context.answers)
    reject_repeat(parsed.step_count, _USAGE_HINT)
    if parsed.dice_modifier is None:
        parsed = parsed._replace(dice_modifier=original.dice_modifier)
    check, updated_sheet = _correct_pool(original, parsed, context)
    if check.pool != original.pool:
        raise UserError(
            f"That needs {format_count(max(0, check.pool), 'die', 'dice')}, and the roll has "
            f"{original.pool}. Void it with `/undo void:True`, and roll again."
        )
    check = structs.replace(
        check,
        called_difficulty=parsed.difficulty or original.called_difficulty,
        literal_failures=original.literal_failures,
    )
    choice = _correct_skill(original, parsed, sheet, context)
    check, updated_sheet = apply_skill(check, choice, sheet, updated_sheet)
    if _summarize_check(check) == _summarize_check(original):
        raise UserError(f"That is what was rolled, so nothing changed. {_USAGE_HINT}")
    corrected = Result(check, result.dice).with_balances(updated_sheet or sheet, context.balances)
    return Correction(corrected, None, updated_sheet, build_note(text, choice.words, hash_note))


def _summarize_check(check: Check) -> tuple[object, ...]:
    return check.description, check.called_difficulty, check.typed_value


def _starts_with_pool(roll: str, names: Names) -> bool:
    """Return whether `roll` gives a stat or dice, rather than only a skill or a difficulty."""
    parts = parse_check(roll)
    content = [part for part in parts if part.kind in _SUBJECT_KINDS and not is_filler(part)]
    if not content:
        return False
    first, index = content[0], parts.index(content[0])
    if skill := name_lookup.match_skill(parts, index, names):
        return bool(name_lookup.search_stat(parts[skill.end - 1 :], names))
    if first.kind is not PartKind.WORD:
        # A lone number up to 10 is a difficulty.
        has_other_number = any(part.kind in _NUMBER_KINDS for part in parts if part is not first)
        return first.kind is PartKind.POOL or (first.amount or 0) > 10 or has_other_number
    if name_lookup.match_stat(parts, index, names) or name_lookup.search_stat(parts, names):
        return True
    return not find_prefix_matches(first.text, names.skills) and bool(
        name_lookup.find_stats_by_prefix(first.text, names)
        or name_lookup.find_similar_stats(first.text, names, is_strict=True)
    )


def _correct_pool(
    original: Check, parsed: ParsedRoll, context: RollContext[Sheet]
) -> tuple[Check, Sheet | None]:
    if parsed.stat:
        is_same_pool = bool(original.stat and parsed.stat == original.stat.name)
        is_same_pool &= parsed.dice_count in {None, original.unmodified_pool}
    else:
        is_same_pool = parsed.dice_count == original.unmodified_pool
    if not is_same_pool or parsed.number is not None:
        return resolve_pool(parsed, context)
    # The stat and its Conditions are those of the roll, even if the sheet has changed since.
    modifier = parsed.dice_modifier or 0
    pool = original.unmodified_pool + modifier
    return structs.replace(original, pool=pool, dice_modifier=modifier, was_saved=False), None


def _correct_skill(
    original: Check, parsed: ParsedRoll, sheet: Sheet, context: RollContext[Sheet]
) -> SkillChoice:
    if f"{parsed.skill}{parsed.trailing_words}".casefold() == _NO_SKILL:
        return SkillChoice()
    choice = resolve_skill(parsed, sheet.trainings, context.answers)
    if choice.skill:
        return choice
    training = choice.training if choice.is_explicit else original.training
    return choice._replace(skill=original.skill, training=training)
