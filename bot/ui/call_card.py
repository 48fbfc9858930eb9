"""A call's card: the requested roll, the answers so far, and the progress."""

from collections import defaultdict

from discord import ButtonStyle, Embed

from bot.engine.registry import GameResult
from bot.engine.text import escape_markdown, format_count, truncate_text
from bot.services.call_state import count_successes
from bot.services.visibility import VisibleCall
from bot.ui import colors
from bot.ui.components import Action, make_button
from bot.ui.formatting import format_roll_link
from bot.ui.notes import format_note
from bot.ui.pagination import join_lines
from bot.ui.payload import MessagePayload
from db.models import CallTarget, Roll

_MAX_ANSWERS_LENGTH = 2000  # leaves space for a long note and 25 pending targets
_PROGRESS_BAR_WIDTH = 10


def format_call_title(state: VisibleCall) -> str:
    call = state.call
    steps = f"{call.steps} successes needed" if state.is_pooled else f"{call.steps} steps"
    title = escape_markdown(truncate_text(call.roll_text, 100))
    return f"{title}: {steps}" if call.steps > 1 else title


def render_call_card(state: VisibleCall) -> MessagePayload:
    call = state.call
    lines = [
        call.note and format_note(call.note),
        _format_progress(state) if state.is_pooled else "",
        _format_answers(state),
    ]
    if pending := [_format_target(t) for t in state.targets if not state.has_answered(t)]:
        lines.append(f"{'Waiting for' if state.is_open else 'No answer from'} {', '.join(pending)}")
    color = colors.NEUTRAL
    if state.is_complete:
        color = colors.SUCCESS
        lines.append("**Complete!**")
    if not state.is_open and not state.has_enough_successes:
        color = colors.INACTIVE
        lines.append("This call is closed.")
    description = "\n".join(filter(None, lines))
    embed = Embed(title=format_call_title(state), description=description, color=color)
    embed.set_author(name=f"A call for {call.system}")
    if state.is_open and call.is_open_to_all:
        embed.set_footer(text="Anyone can answer, from their own sheet.")
    buttons = [
        make_button(Action.ANSWER_CALL, call.id, "Roll", style=ButtonStyle.primary, emoji="🎲"),
        make_button(Action.CLOSE_CALL, call.id, "Close"),
    ]
    if state.list_pending_npcs():
        buttons.insert(1, make_button(Action.ROLL_NPCS, call.id, "NPCs roll", emoji="👥"))
    players = [] if call.is_open_to_all else [t for t in state.targets if not t.is_npc]
    called = dict.fromkeys(target.user_or_role for target in players)
    pings = [target for target in called if target.id != call.caller_id]
    content = " ".join(target.mention for target in pings)
    return MessagePayload(content, embed, buttons if state.is_open else (), pings=pings)


def _format_target(target: CallTarget) -> str:
    """By name, since a client may show a mention in an embed as a raw id."""
    return truncate_text(escape_markdown(target.name), 30) or "a player"


def _format_progress(state: VisibleCall) -> str:
    required = state.call.steps
    width = min(required, _PROGRESS_BAR_WIDTH)
    filled = min(state.successes, required) * width // required
    return f"{'🟩' * filled}{'⬜' * (width - filled)} {state.successes} of {required}"


def _format_answers(state: VisibleCall) -> str:
    by_character = defaultdict(list)
    for roll in state.answers:
        by_character[roll.player_id, roll.character_id or roll.name].append(roll)
    ranked = sorted(by_character.values(), key=_compute_score, reverse=True)
    scores = list(map(_compute_score, ranked))
    is_contest = len(ranked) > 1 and not state.is_pooled
    prefixes = [_format_rank(scores, score) if is_contest else "" for score in scores]
    # If the answers overflow, drop the detail before any character's totals.
    for is_detailed in (True, False):
        lines = [
            line
            for prefix, rolls in zip(prefixes, ranked, strict=True)
            for line in _format_character_answers(state, prefix, rolls, is_detailed)
        ]
        if sum(map(len, lines)) + len(lines) <= _MAX_ANSWERS_LENGTH:
            break
    return join_lines(lines, _MAX_ANSWERS_LENGTH)


def _compute_score(rolls: list[Roll]) -> int:
    """Successes in GT, and outcomes in TurboPulp. Nothing else breaks a tie."""
    return sum(roll.result.sort_key[0] for roll in rolls if isinstance(roll.result, GameResult))


def _format_rank(scores: list[int], score: int) -> str:
    """In code style, since Discord would renumber a Markdown list."""
    return f"`{scores.index(score) + 1}{'=' if scores.count(score) > 1 else '.'}` "


def _format_character_answers(
    state: VisibleCall, prefix: str, rolls: list[Roll], is_detailed: bool
) -> list[str]:
    name, steps = f"{prefix}**{escape_markdown(rolls[-1].name)}**", state.call.steps
    rolls = sorted(rolls, key=lambda roll: roll.step)
    outcomes = [
        format_roll_link(roll.result.title, roll) if is_detailed else roll.result.title
        for roll in rolls
    ]
    if steps == 1 or (state.is_pooled and is_detailed):
        return [f"{name}: {', '.join(outcomes)}"]
    successes = list(map(count_successes, rolls))
    progress = (
        format_count(len(rolls), "roll") if state.is_pooled else f"{len(rolls)} of {steps} steps"
    )
    total = format_count(sum(successes), "success", "successes")
    summary = f"{name}: {total}\n{progress}, {successes.count(0)} failed"
    if not is_detailed:
        return [f"{summary} ({' '.join(map(str, successes))})"]
    return [summary, *(f"Step {r.step}: {text}" for r, text in zip(rolls, outcomes, strict=True))]
