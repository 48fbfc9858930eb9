"""The ephemeral panel of components for playing a session without typing commands."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import batched

from discord import ButtonStyle, Embed

from bot.engine import gt, turbopulp
from bot.engine.balances import Balances
from bot.engine.gt.sheet import STANDARD_STATS
from bot.engine.limits import MAX_OPTIONS
from bot.engine.models import RollContext
from bot.engine.prompts import NO_ANSWERS, Option
from bot.engine.registry import GAMES
from bot.engine.text import escape_markdown, truncate_text
from bot.engine.turbopulp.resolver import compute_scores
from bot.services.play_panel import PanelSubject, PlayPanel
from bot.ui import colors
from bot.ui.components import Action, Component, make_button, make_select
from bot.ui.counters import format_counters
from bot.ui.pagination import join_lines
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MessagePayload
from bot.ui.registry import RENDERERS

NEW_CHARACTER_PREFIX = "new:"  # of a character select's value, before a game's name
_ROW_WIDTH = 5
_MAX_ROLL_BUTTONS = 10
_MAX_COUNTER_BUTTONS = 3
_MAX_RECENT_LABEL_LENGTH = 34  # the most that a phone shows

type Row = Sequence[Component]


class GMAction(StrEnum):
    CALL = "call"
    STATUS = "status"
    SCENE = "scene"
    END = "end"


def render_play_panel(panel: PlayPanel, remarks: Sequence[str] = ()) -> MessagePayload:
    state, sheet = panel.state, panel.sheet
    lines = [format_counters(panel.table_counters, "The table: ")]
    if state and sheet:
        status = RENDERERS[sheet.system].format_status_lines(
            sheet, state.balances, panel.table.rules
        )
        lines = [*status, format_counters(state.counters), *lines]
    elif sheet:
        lines.insert(0, "Tap what you are rolling. I ask for its value once, and remember it.")
    else:
        lines.insert(0, "Which game? Make a character, or just roll and I'll ask as we go.")
    title = state.character.name + " (NPC)" * state.is_npc if state else "Play"
    text = join_lines(lines, MAX_DESCRIPTION_LENGTH)
    embed = Embed(title=escape_markdown(title), description=text, color=colors.NEUTRAL)
    components = []
    for index, row in enumerate(filter(None, _list_rows(panel))):
        for component in row:
            component.row = index
            components.append(component)
    return MessagePayload("\n".join(remarks), embed, components)


def parse_subject(value: str) -> PanelSubject:
    """Decode a character select's value, which is a character's id or a game's name."""
    return (
        PanelSubject(int(value))
        if value.isdecimal() and len(value) < 19
        else PanelSubject(0, value)
    )


def _list_rows(panel: PlayPanel) -> Iterator[Row]:
    """At most two rows of rolls, and one each of tools, GM tools and the character select."""
    if panel.sheet:
        yield from _list_roll_rows(panel, panel.sheet)
    else:
        style = ButtonStyle.primary
        yield [make_button(Action.PLAY_NEW, 0, f"New {g} character", g, style=style) for g in GAMES]
        yield [make_button(Action.PLAY_AS, 0, f"Just roll {game}", game) for game in GAMES]
    yield list(_list_tools(panel))
    if panel.is_gm:
        yield list(_list_gm_tools(panel))
    if panel.sheet:
        yield [_make_character_select(panel)]


def _list_roll_rows(panel: PlayPanel, sheet: gt.Sheet | turbopulp.Sheet) -> Iterable[Row]:
    character_id = panel.state.character.id if panel.state else 0
    balances = panel.state.balances if panel.state else Balances()
    recent = [
        make_button(
            Action.REPEAT_ROLL,
            roll_id,
            truncate_text(text, _MAX_RECENT_LABEL_LENGTH),
            character_id or "",
            style=ButtonStyle.primary,
            emoji="🔁",
        )
        for text, roll_id in panel.recent_roll_ids.items()
    ]
    if isinstance(sheet, gt.Sheet):
        labels = {
            stat.name: f"{stat.name} {stat.current_value}" for stat in sheet.list_stats(balances)
        }
        labels |= {name: name for name in STANDARD_STATS if name not in labels}
    else:
        scores = compute_scores(RollContext(sheet, balances, panel.table.rules, NO_ANSWERS))
        labels = {
            name: name if score is None else f"{name} {score}"
            for name, score in sorted(scores.items(), key=lambda item: -(item[1] or 0))
        }
    options = [Option(f"{sheet.system}:{name}", label) for name, label in labels.items()]
    if isinstance(sheet, gt.Sheet) or len(options) > _MAX_ROLL_BUTTONS:
        placeholder = "Roll a stat" if isinstance(sheet, gt.Sheet) else "Roll a skill"
        return [recent, [make_select(Action.PLAY_ROLL, character_id, placeholder, options)]]
    buttons = [
        make_button(Action.PLAY_ROLL, character_id, label, value, style=ButtonStyle.primary)
        for value, label, _ in options
    ]
    return batched(buttons, _ROW_WIDTH, strict=False)


def _list_tools(panel: PlayPanel) -> Iterator[Component]:
    state = panel.state
    counters = [(0, counter) for counter in panel.table_counters[:2] if panel.is_gm]
    counters += [(state.character.id, counter) for counter in state.counters] if state else []
    for character_id, counter in counters[:_MAX_COUNTER_BUTTONS]:
        label = f"{counter.name} {counter.format_value()}"
        yield make_button(Action.PLAY_COUNTER, character_id, label, counter.name)
    if state:
        yield make_button(Action.PLAY_COUNTER, state.character.id, "Counter", emoji="🔢")
        yield make_button(Action.PLAY_SHEET, state.character.id, "Sheet", emoji="📝")


def _list_gm_tools(panel: PlayPanel) -> Iterator[Component]:
    yield make_button(Action.PLAY_GM, 0, "Call", GMAction.CALL, emoji="📣")
    yield make_button(Action.PLAY_COUNTER, 0, "Table counter")
    yield make_button(Action.PLAY_GM, 0, "Status", GMAction.STATUS)
    yield make_button(Action.PLAY_GM, 0, "New scene", GMAction.SCENE)
    yield make_button(Action.PLAY_GM, 0, "End session", GMAction.END, style=ButtonStyle.danger)


def _make_character_select(panel: PlayPanel) -> Component:
    current_id = panel.state and panel.state.character.id
    others = sorted((c for c in panel.characters if c.id != current_id), key=lambda c: c.is_npc)
    options = [Option(str(c.id), c.name, c.system + ", NPC" * c.is_npc) for c in others]
    new_options = [Option(NEW_CHARACTER_PREFIX + game, f"New {game} character") for game in GAMES]
    options = [*options[: MAX_OPTIONS - len(new_options)], *new_options]
    return make_select(Action.PLAY_AS, 0, "Switch or add a character", options)
