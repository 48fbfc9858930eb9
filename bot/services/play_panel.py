"""What the play panel shows, and the prompts that replace a command's typed options."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.engine import gt, limits
from bot.engine.counters import Counter
from bot.engine.errors import UserError
from bot.engine.gt.calls import complete_roll
from bot.engine.prompts import FormField, FormRequiredError
from bot.engine.registry import GAMES, AnyGame, Sheet
from bot.services import character_lookup, visibility
from bot.services.actor import Actor
from bot.services.repeats import list_recent_rolls
from bot.services.rolls import make_roll_context
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only
from bot.services.visibility import VisibleCharacter
from db import counters
from db.database import UnitOfWork
from db.models import CharacterSummary, GameTable


class PanelSubject(NamedTuple):
    """What a panel is for: a character, or a game with no sheet, or else the default character."""

    character_id: int = 0
    system: str = ""


class PlayPanel(NamedTuple):
    table: GameTable
    state: VisibleCharacter | None
    sheet: Sheet | None  # empty if a game was chosen without a character
    recent_roll_ids: dict[str, int]  # by roll text
    characters: Sequence[CharacterSummary]  # that the user can switch to
    table_counters: Sequence[Counter]
    is_gm: bool


@read_only
async def get_panel(db: UnitOfWork, actor: Actor, subject: PanelSubject) -> PlayPanel:
    table = await get_table(db, actor)
    characters = [
        character
        for character in await character_lookup.list_controllable(db, actor, table)
        if not character.is_retired and (character.owner_id == actor.user_id or character.is_npc)
    ]
    candidates = character_lookup.list_default_candidates(actor, table, characters, subject.system)
    # The title names the character and a menu switches it, so a tie needs no prompt.
    default = min(candidates, key=lambda c: (not c.is_bound, c.is_npc, -c.id), default=None)
    state, game = None, GAMES.get(subject.system)
    if character_id := subject.character_id or (default and default.id):
        state = await character_lookup.load_controllable(db, actor, table, character_id)
    sheet = state.character.sheet if state else game.empty_sheet if game else None
    recent = {}
    if isinstance(sheet, gt.Sheet):  # a TurboPulp roll takes one tap anyway
        recent = await list_recent_rolls(db, actor, table, state, sheet.system)
    return PlayPanel(
        table,
        visibility.view_own_sheet(state) if state else None,
        sheet,
        {text: roll.id for text, roll in recent.items()},
        characters,
        await counters.list_table_counters(db, table.id),
        actor.is_gm(table),
    )


@read_only
async def find_subject(db: UnitOfWork, actor: Actor, character: str) -> PanelSubject:
    if not character.strip():
        return PanelSubject()
    table = await get_table(db, actor)
    state = await character_lookup.resolve_character(db, actor, table, character)
    return PanelSubject(state.character.id)


@read_only
async def require_roll_text(db: UnitOfWork, actor: Actor, subject: PanelSubject, name: str) -> str:
    """Return the roll for a tapped skill or stat. GT's needs a skill and a difficulty too."""
    if get_game(subject.system) is not gt.GAME:
        return name
    table, state = await character_lookup.resolve_roller(
        db, actor, subject.system, subject.character_id or ""
    )
    return complete_roll(name, make_roll_context(actor, table, state))


def get_game(system: str) -> AnyGame:
    if system not in GAMES:
        raise UserError("That button is out of date. `/play` opens a new panel.")
    return GAMES[system]


def require_counter_change(actor: Actor, name: str) -> str:
    """Return `/counter`'s text for the counter `name`, or for any if it is ""."""
    if name:
        field = FormField("Change", "", "-1", "-1 or +2 changes it, 22/30 sets it, or type remove.")
    else:
        field = FormField("Name and value", "", "HP 22/30", "Such as Luck 7, HP 22/30 or ammo -1.")
    (text,) = actor.answers.require_form(FormRequiredError(name or "A counter", [field]))
    return f'"{name}" {text}' if name else text


def require_call(actor: Actor) -> Sequence[str]:
    """Return `/call`'s two options."""
    fields = [
        FormField(
            "Roll", "", "flair", "Such as flair, any x3, or dex vs 5.", limits.MAX_ROLL_LENGTH
        ),
        FormField(
            "Who", "", "Everyone", "Characters or NPCs, with commas between.", required=False
        ),
    ]
    return actor.answers.require_form(FormRequiredError("Call for a roll", fields))
