"""Exporting and erasing a user's data."""

from typing import Any

from bot.engine.errors import UserError
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.transactions import read_only, transactional
from db import user_data
from db.database import Database, UnitOfWork


@read_only
async def export_data(db: UnitOfWork, actor: Actor) -> dict[str, Any]:
    sections = await user_data.export_user_data(db, actor.user_id)
    headers = await user_data.list_roll_headers(db, actor.user_id)
    return {"user_id": actor.user_id, **visibility.view_export(sections, headers, actor.user_id)}


@transactional
async def erase_own_data(db: UnitOfWork, actor: Actor) -> str:
    actor.answers.require_confirmation(
        "Delete your characters, your rolls and everything else stored about you, in every "
        "server? This can't be undone. To keep a copy, `/privacy export` first.",
        "Delete everything",
        actor.user_id,
    )
    user_data.delete_user_data(db, actor.user_id)
    return "Everything stored about you is deleted. Messages already in Discord stay there."


async def erase_as_host(database: Database, subject_id: int, *, is_guild: bool) -> dict[str, int]:
    """Return the counts of erased rows, by noun."""

    async def erase_data(db: UnitOfWork) -> dict[str, int]:
        # A personal table is stored as a guild with its user's id, so the kind must be checked.
        user_counts = await user_data.count_user_rows(db, subject_id)
        guild_counts = await user_data.count_guild_rows(db, subject_id)
        if not user_counts and not guild_counts:
            raise UserError(f"no {'server' if is_guild else 'user'} has the id {subject_id}")
        if is_guild and user_counts:
            raise UserError(f"{subject_id} is a user's id, not a server's")
        if not is_guild and not user_counts:
            raise UserError(f"{subject_id} is a server's id, not a user's")
        if is_guild:
            user_data.delete_guild_data(db, subject_id)
            return guild_counts
        user_data.delete_user_data(db, subject_id)
        return user_counts | ({"personal table": guild_counts["table"]} if guild_counts else {})

    return await database.run_transaction(subject_id, erase_data)
