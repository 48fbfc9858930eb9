"""A roll's card: a pure function of the stored roll, for both the first send and each redraw."""

from collections.abc import Iterator
from typing import NamedTuple

from discord import ButtonStyle, Embed

from bot.engine.dice_expression import ExpressionResult
from bot.engine.text import escape_markdown, truncate_text
from bot.services.visibility import CardView, VisibleRoll
from bot.ui import colors, roll_group
from bot.ui.components import Action, Component, make_button
from bot.ui.dice import DiceEmojis
from bot.ui.game_renderer import CardBody
from bot.ui.notes import format_note
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MessagePayload
from bot.ui.registry import RENDERERS
from db.models import UnreadableResult


class RollCard(NamedTuple):
    payload: MessagePayload
    reaction_count: int
    has_offers: bool


def render_roll_card(view: CardView, emojis: DiceEmojis) -> RollCard:
    roll, body = view.roll, _render_body(view, emojis)
    title, author, has_offers = roll.result.title, format_author(roll), bool(body.components)
    if view.group:
        body, has_offers = roll_group.render_group_body(view, body, emojis), False
        title = roll_group.format_group_title(view.group)
        author = _format_name(roll) if roll_group.has_one_character(view.group) else "NPCs"
    elif roll.is_void:
        remark = "🚫 **Void.** This roll does not count, and what it used is refunded."
        title = f"🚫 {title}"
        body = body._replace(color=colors.INACTIVE, lines=[*body.lines, remark])
    note = roll.note and format_note(roll.note)
    lines = [body.subject, note, *body.lines, *_list_remarks(view, has_offers)]
    description = truncate_text("\n".join(filter(None, lines)), MAX_DESCRIPTION_LENGTH)
    embed = Embed(title=title, description=description, color=body.color).set_author(name=author)
    footer = [body.footer, "Corrected" * roll.is_corrected, "Answers the call" * bool(roll.call_id)]
    if any(footer):
        embed.set_footer(text=" · ".join(filter(None, footer)))
    payload = MessagePayload(embed=embed, components=[*body.components, *_list_buttons(view)])
    return RollCard(payload, body.reaction_count, has_offers)


def render_secret_fallback(roll_id: int) -> MessagePayload:
    return MessagePayload(
        "🔒 A secret roll may not have reached its roller, who can open it here.",
        components=[make_button(Action.OPEN_ROLL, 0, "Open it", roll_id)],
    )


def format_author(roll: VisibleRoll) -> str:
    step = f" · step {roll.step}" if roll.step > 1 or roll.offers_next_step else ""
    return f"{_format_name(roll)}{step}"


def _format_name(roll: VisibleRoll) -> str:
    return f"{roll.name} (rolled by {roll.proxy_name})" if roll.proxy_name else roll.name


def _render_body(view: CardView, emojis: DiceEmojis) -> CardBody:
    match result := view.roll.result:
        case ExpressionResult():
            subject, *lines = result.format_lines()
            return CardBody(colors.NEUTRAL, subject, lines)
        case UnreadableResult():
            return CardBody(colors.INACTIVE, "This roll's record is damaged.")
    return RENDERERS[result.system].render_card_body(view, result, emojis)


def _list_remarks(view: CardView, has_offers: bool) -> Iterator[str]:
    roll = view.roll
    if roll.is_secret:
        yield "🔒 Secret: roller and GM only."
        if roll.proxy_name and (has_offers or view.group):
            yield f"What you spend here will show on {escape_markdown(roll.name)}'s sheet."
    if roll.warning:
        yield f"⚠️ {roll.warning}"


def _list_buttons(view: CardView) -> Iterator[Component]:
    roll = view.roll
    if roll.offers_next_step and roll.call_id and roll.is_active:
        label = f"Roll step {roll.step + 1}: {truncate_text(roll.name, 20)}"
        style = ButtonStyle.primary
        yield make_button(Action.ANSWER_CALL, roll.call_id, label, roll.id, style=style)
        if view.call_steps > roll.step + 1:
            yield make_button(Action.ROLL_REST, roll.call_id, "Roll the rest", roll.id)
    if view.can_reveal:
        yield make_button(Action.REVEAL_ROLL, roll.id, "Reveal to the table")
    if view.can_repeat:  # last, so that it is not tapped for a burn
        yield make_button(Action.REPEAT_ROLL, roll.id, "Again", emoji="🔁")
