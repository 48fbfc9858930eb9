"""Renders TurboPulp's rolls and sheets."""

from collections.abc import Iterator

from discord import ButtonStyle

from bot.engine.balances import Balances, EntryKind
from bot.engine.house_rules import HouseRules
from bot.engine.prompts import Option
from bot.engine.text import escape_markdown
from bot.engine.turbopulp import Result, Sheet
from bot.engine.turbopulp.rules import Outcome, format_ranks, has_use_limit
from bot.services.visibility import CardView
from bot.ui import colors
from bot.ui.components import Action, Component, make_button, make_select
from bot.ui.dice import DiceEmojis, Die, DieState, format_dice
from bot.ui.game_renderer import CardBody, format_conditions

_COLORS = {
    Outcome.STRONG_HIT: colors.SUCCESS,
    Outcome.WEAK_HIT: colors.PARTIAL_SUCCESS,
    Outcome.MISS: colors.FAILURE,
}


def render_card_body(view: CardView, result: Result, emojis: DiceEmojis) -> CardBody:
    roll, check = view.roll, result.check
    subject = format_subject(view, result)
    remarks, footer = [], []
    if result.trait:
        trait = escape_markdown(result.trait)
        remarks.append(f"✨ **{trait}** lifts it from a {result.rolled_outcome.label}.")
    if result.outcome is Outcome.WEAK_HIT:
        remarks.append("A success, at a cost.")
    if result.took_forward and not roll.is_void:
        remarks.append("⏩ +1 Forward taken for next roll.")
    if check.was_saved and roll.character_id:
        footer.append(f"{check.skill} is now on the sheet")
    if check.use_count and not (roll.is_secret and roll.proxy_name):  # which spends no use
        number, limit = check.use_count
        footer.append(f"Use {number} of {limit} this chapter")
        if number > limit:
            remarks.append("⚠️ **Over the limit** of uses.")
    lines = [format_dice(list_dice(result), emojis), *remarks]
    can_spend = view.can_spend and view.is_latest and roll.character_id
    components = _make_components(view, result) if can_spend else ()
    return CardBody(_COLORS[result.outcome], subject, lines, components, footer=" · ".join(footer))


def list_dice(result: Result) -> list[Die]:
    score = result.check.score
    return [Die(DieState.SUCCESS if score >= v else DieState.FAILURE, v) for v in result.dice]


def format_subject(view: CardView, result: Result) -> str:
    check, task = result.check, format_task(result)
    if view.is_redacted:
        return task
    rank = check.score_breakdown.rpartition(" = ")[0] or check.rank.label
    return task + f" {check.score} ({escape_markdown(rank)})".replace(" -", " −", 1)


def format_task(result: Result) -> str:
    return f"**{escape_markdown(result.check.skill) or 'One-off'}**"


def format_short_outcome(result: Result) -> str:
    return result.title


def format_sheet_lines(sheet: Sheet, balances: Balances, rules: HouseRules) -> list[str]:
    lines = [f"{sheet.experience.label} experience\n"]
    for skill in sorted(sheet.list_skills(rules), key=lambda skill: -(sheet.get_rank(skill) or 0)):
        rank = sheet.get_rank(skill)
        label = f"{rank.label} {rank.value}" if rank else "not set"
        lines.append(f"**{escape_markdown(skill)}** · {label}")
    if not sheet.is_complete:
        ranks = format_ranks(sheet.unassigned_ranks)
        lines.append(f"Still to place: {ranks}. A roll asks for any rank not set.")
    if used := [trait for trait in sheet.traits if balances.get_total(EntryKind.TRAIT, trait)]:
        lines.append(f"\nTraits used this scene: {escape_markdown(', '.join(used))}")
    elif not sheet.traits:
        lines.append("\nNo Traits yet. To add some, edit in a line like `Traits: Pit fighter`.")
    else:
        lines[-1] += "\n"
    return [*lines, *_format_balances(sheet, balances, rules)]


def format_status_lines(sheet: Sheet, balances: Balances, rules: HouseRules) -> list[str]:
    lines = list(_format_balances(sheet, balances, rules))
    if sheet.traits and not sheet.list_unused_traits(balances):
        lines.insert(0, "Every Trait is used this scene")
    return lines or ["No Forward or Conditions"]


def _format_balances(sheet: Sheet, balances: Balances, rules: HouseRules) -> Iterator[str]:
    if traits := sheet.list_unused_traits(balances):
        yield f"✨ Traits ready: {escape_markdown(', '.join(traits))}"
    if forward := balances.get_total(EntryKind.FORWARD):
        yield f"⏩ +{forward} Forward on the next roll"
    yield from format_conditions(sheet.conditions)
    listed_skills = sheet.list_skills(rules)
    for skill in filter(has_use_limit, sheet.list_recognized_skills(rules)):
        use_count = balances.get_total(EntryKind.SKILL_USE, skill)
        if use_count or skill in listed_skills:
            uses = f"{use_count} of {rules.special_uses} uses"
            yield f"🔮 {escape_markdown(skill)}: {uses} spent this chapter"


def _make_components(view: CardView, result: Result) -> list[Component]:
    roll = view.roll
    if result.offers_forward:
        return [make_button(Action.TAKE_FORWARD, roll.id, "+1 Forward", style=ButtonStyle.success)]
    if result.can_use_trait and result.check.traits:
        placeholder = f"Use a Trait: make it a {Outcome(result.outcome + 1).label}"
        options = (Option(trait, trait) for trait in result.check.traits)
        return [make_select(Action.USE_TRAIT, roll.id, placeholder, options)]
    if result.can_use_trait and view.has_unused_traits:
        return [make_button(Action.USE_TRAIT, roll.id, "Use a Trait", emoji="✨")]
    return []
