"""GT's calls: validating one, and answering it."""

from collections.abc import Sequence

from bot.engine.errors import UserError
from bot.engine.gt import name_lookup
from bot.engine.gt.models import Result
from bot.engine.gt.name_lookup import Names
from bot.engine.gt.pools import resolve_bare_amount
from bot.engine.gt.resolver import format_suffix, list_party_names, prompt_for_difficulty
from bot.engine.gt.roll_parser import parse_roll
from bot.engine.gt.rules import Training
from bot.engine.gt.sheet import STANDARD_STATS, Sheet
from bot.engine.gt.training import split_call_words, split_training_keyword
from bot.engine.house_rules import HouseRules
from bot.engine.models import CallPlan, RollContext
from bot.engine.parsing import call_choices
from bot.engine.parsing.name_matching import find_exact_name, find_prefix_matches
from bot.engine.parsing.roll_grammar import Part
from bot.engine.parsing.roll_text import build_note, parse_roll_text, resolve_step_count
from bot.engine.prompts import NO_ANSWERS, Answers, ChoiceRequiredError, Option
from bot.engine.text import format_count, quote_text

_NO_SKILL_OPTION = Option("#none", "No skill", "The task needs only the stat")


def plan_call(
    text: str, party_sheets: Sequence[Sheet], rules: HouseRules, answers: Answers
) -> CallPlan:
    names = list_party_names(party_sheets)
    roll, hash_note = parse_roll_text(text, names.skills)

    def match_stat(parts: Sequence[Part], start: int) -> tuple[str, int] | None:
        match = name_lookup.match_stat_or_prefix(parts, start, names)
        return match and (match.name, match.end)

    if choice := call_choices.parse_choice(roll, match_stat):
        # The rest of the call parses as it would after a single stat.
        stat = choice.names[0] if choice.names else call_choices.ANY
        roll, names = stat + choice.rest, names._replace(stats=[*names.stats, stat])
    parsed = parse_roll(roll, names, answers)
    if parsed.stat and (parsed.number, parsed.dice_count) != (None, None):
        raise UserError(
            "Each player rolls their own stat, so leave out its value: `/call dex vs 5`."
        )
    if parsed.is_unconfirmed_stat:
        answers.require_choice(
            f"Nobody here has a stat {quote_text(parsed.stat)}. Each player will be asked for it.",
            [Option("new", f"A new stat, {parsed.stat}")],
        )
    subject = choice.format_subject() if choice else call_choices.escape_keywords(parsed.stat)
    if not subject:
        dice_count, value = resolve_bare_amount(parsed, answers)
        subject = str(value) if value and dice_count > 1 else f"{dice_count}d10"
    skill, words = split_call_words(parsed, names.skills, answers)
    difficulty = parsed.difficulty or prompt_for_difficulty(answers)
    suffix = format_suffix(
        parsed.dice_modifier or 0,
        call_choices.escape_keywords(skill),
        difficulty,
        is_delimited=bool(choice),
    )
    step_count = parsed.step_count or resolve_step_count(words, "steps", answers)
    return CallPlan(subject + suffix, build_note(text, words, hash_note), step_count)


def resolve_call(call_text: str, context: RollContext[Sheet]) -> str:
    if not (choice := call_choices.find_choice(call_text)):
        return call_text
    sheet = context.sheet or Sheet()

    def make_option(name: str) -> Option:
        if not (stat := sheet.find_stat(name, context.balances)):
            return Option(name, name)
        dice_count = max(0, stat.pool - sheet.get_penalty(name))
        return Option(name, str(stat), format_count(dice_count, "die", "dice"))

    # A stat that a sheet lacks is offered too, since rolling it adds it.
    options = map(make_option, choice.names or dict.fromkeys([*sheet.stats, *STANDARD_STATS]))
    stat = context.answers.require_choice("Which stat?", options)
    if choice.names or " + " in choice.rest or not sheet.skills:
        return stat + choice.rest
    modifier, _, difficulty = choice.rest.rpartition(" vs ")
    return stat + modifier + format_suffix(0, _prompt_for_skill(sheet, context), int(difficulty))


def complete_roll(stat: str, context: RollContext[Sheet]) -> str:
    """Return the roll text for a tapped `stat`, prompting for its skill and difficulty."""
    sheet = context.sheet or Sheet()
    skill = _prompt_for_skill(sheet, context) if sheet.skills else ""
    return stat + format_suffix(0, skill, prompt_for_difficulty(context.answers))


def matches_call(call_text: str, result: Result) -> bool:
    """The stat, the difficulty and any called modifier must match, and a skill that both name."""
    check = result.check
    stat = check.stat.name if check.stat else ""
    if choice := call_choices.find_choice(call_text):
        if choice.names and not find_exact_name(stat, choice.names):
            return False
        call_text = (stat or f"{check.unmodified_pool}d10") + choice.rest
    names = Names([stat] if stat else [], [check.skill] if check.skill else [])
    try:
        called = parse_roll(call_text, names, NO_ANSWERS)
    except UserError, ChoiceRequiredError:  # a stat that is not the roll's
        return False
    if called.stat:
        is_same_pool = bool(find_exact_name(stat, [called.stat]))
    elif called.number:
        is_same_pool = called.number // 10 == check.base_pool
    else:
        is_same_pool = called.dice_count == check.unmodified_pool
    skill = called.skill and split_training_keyword(called.skill)[0]
    is_same_skill = not (skill and check.skill) or bool(find_prefix_matches(skill, [check.skill]))
    is_same_difficulty = called.difficulty == check.called_difficulty
    has_modifier = called.dice_modifier in {None, check.dice_modifier}
    return is_same_pool and is_same_skill and is_same_difficulty and has_modifier


def _prompt_for_skill(sheet: Sheet, context: RollContext[Sheet]) -> str:
    def describe_training(training: Training) -> str:
        return f"{training.title()} ({training.shift:+})"

    options = {
        name: Option(name, name, describe_training(training))
        for name, training in sheet.trainings.items()
    }
    for training in (Training.RELATED, Training.UNTRAINED):
        options.setdefault(training, Option(training.value, describe_training(training)))
    skill = context.answers.require_choice("Which skill?", [_NO_SKILL_OPTION, *options.values()])
    return "" if skill == _NO_SKILL_OPTION.value else skill
