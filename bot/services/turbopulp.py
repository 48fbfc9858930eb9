"""TurboPulp's actions: Traits, Forward and advancement."""

from typing import cast

from bot.engine.balances import Balances, Spend
from bot.engine.errors import UserError
from bot.engine.prompts import Option
from bot.engine.turbopulp import GAME, Result, Sheet, sheet_builder
from bot.services import character_lookup, roll_updates, sheets, visibility
from bot.services.actor import Actor
from bot.services.roll_state import RollState
from bot.services.roll_updates import RollUpdate
from bot.services.sheets import SheetReply
from bot.services.table_lookup import get_table
from bot.services.transactions import transactional
from db.database import UnitOfWork


@transactional
async def use_trait(db: UnitOfWork, actor: Actor, roll_id: int, trait: str = "") -> RollUpdate:
    """With no `trait`, prompt for one, which keeps the unused Traits off the public card."""

    def price_trait(
        state: RollState, result: Result, sheet: Sheet, balances: Balances
    ) -> tuple[Result, Spend] | None:
        if trait and result.trait == trait:
            return None
        _require_latest_roll(state, "A Trait lifts")
        if not state.is_in_current_scene:
            raise UserError("That roll is from an earlier scene, so no Trait can lift it.")
        chosen = trait
        if not trait and result.can_use_trait:
            unused = sheet.list_unused_traits(balances)
            if not unused:
                raise UserError("There is no unused Trait on the sheet.")
            options = (Option(name, name) for name in unused)
            chosen = actor.answers.require_choice("Which Trait lifts this roll?", options)
        return result.use_trait(chosen, sheet, balances)

    return await roll_updates.apply_spend(db, actor, roll_id, Result, price_trait)


@transactional
async def take_forward(db: UnitOfWork, actor: Actor, roll_id: int) -> RollUpdate:
    def price_forward(state: RollState, result: Result, *_: object) -> tuple[Result, Spend] | None:
        if result.took_forward:
            return None
        _require_latest_roll(state, "Forward comes from")
        return result.take_forward()

    return await roll_updates.apply_spend(db, actor, roll_id, Result, price_forward)


@transactional
async def advance_character(db: UnitOfWork, actor: Actor, character: str) -> SheetReply:
    table = await get_table(db, actor)
    state = await character_lookup.resolve_character(db, actor, table, character, GAME.name)
    sheet = cast(Sheet, state.character.sheet)
    sheet = sheet_builder.advance_character(state.character.name, sheet, table.rules, actor.answers)
    return await sheets.replace_sheet(db, actor, table, state, sheet)


def _require_latest_roll(state: RollState, message_prefix: str) -> None:
    if not visibility.is_latest_roll(state.roll, state.later_rolls):
        raise UserError(
            f"{message_prefix} a character's latest roll only, and there has been another since."
        )
