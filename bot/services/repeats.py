"""Rolling again: from a card's button, or from a player's latest rolls."""

from typing import NamedTuple

from bot.engine.dice_expression import ExpressionResult
from bot.engine.errors import UserError
from bot.engine.registry import GAMES, AnyGame, GameResult
from bot.services import rolls as roll_service
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.roll_state import RollState, load_roll
from bot.services.transactions import read_only
from db import rolls
from db.database import UnitOfWork
from db.models import CharacterState, GameTable, Roll
from db.rolls import RollFilter

_MAX_SCANNED_ROLLS = 30
_MAX_RECENT_ROLLS = 5


class _Repeat(NamedTuple):
    game: AnyGame | None  # None for a dice expression
    text: str
    is_secret: bool
    character_id: int | None


async def repeat_roll(actor: Actor, roll_id: int, panel_character_id: int = 0) -> RollState:
    """Make the same roll from the actor's own sheet, or as the same character if it is theirs."""
    game, text, is_secret, character_id = await _plan_repeat(actor, roll_id, panel_character_id)
    if not game:
        return await roll_service.make_expression_roll(actor, text, is_secret=is_secret)
    return await roll_service.make_roll(
        actor, game, text, is_secret=is_secret, character=character_id or ""
    )


async def list_recent_rolls(
    db: UnitOfWork, actor: Actor, table: GameTable, state: CharacterState | None, system: str = ""
) -> dict[str, Roll]:
    """Map the text of the latest distinct single rolls to each, if visible and not secret."""
    player_id = state.character.owner_id if state else actor.user_id
    roll_filter = RollFilter(table.id, player_id=player_id)
    audience = visibility.get_user_audience(actor, table)
    recent: dict[str, Roll] = {}
    for roll in await rolls.list_rolls(db, roll_filter, _MAX_SCANNED_ROLLS):
        roll_system = roll.result.system if isinstance(roll.result, GameResult) else ""
        is_other_sheet = state and roll_system == state.character.sheet.system and (
            roll.character_id not in {None, state.character.id}
        )  # fmt: skip
        is_excluded = roll.is_secret or roll.is_void or roll.group_id or is_other_sheet
        if is_excluded or system not in {"", roll_system} or not audience.can_see_roll(roll):
            continue
        if text := _format_text(roll):
            recent.setdefault(text, roll)
        if len(recent) == _MAX_RECENT_ROLLS:
            break
    return recent


@read_only
async def _plan_repeat(
    db: UnitOfWork, actor: Actor, roll_id: int, panel_character_id: int
) -> _Repeat:
    state = await load_roll(db, actor.guild_id, roll_id)
    roll = state.roll
    audience, character = visibility.get_user_audience(actor, state.table), state.character
    is_allowed = audience.can_see_roll(roll) and audience.can_see_character(
        roll.player_id, state.is_npc
    )
    is_own = roll.roller_id == actor.user_id or roll.player_id == actor.user_id
    is_own = is_own or state.is_npc or bool(panel_character_id)
    if not (is_allowed and (text := _format_text(roll, includes_training=is_own))):
        raise UserError("That roll can't be repeated from here. Type your own: `/help` shows how.")
    if state.group and not roll.call_id:
        text += f" x{len(state.group)}"
    game = GAMES[roll.result.system] if isinstance(roll.result, GameResult) else None
    character_id = panel_character_id or (roll.character_id if is_own and character else None)
    return _Repeat(game, text, roll.is_secret, character_id)


def _format_text(roll: Roll, *, includes_training: bool = True) -> str:
    """Return "" for a damaged result."""
    match result := roll.result:
        case ExpressionResult():
            return result.subject
        case _ if isinstance(result, GameResult):
            game = GAMES[result.system]
            return game.format_roll_text(result, includes_training=includes_training)
    return ""
