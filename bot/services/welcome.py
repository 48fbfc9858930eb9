"""The message that a guild gets when the bot joins it."""

from bot.services.actor import Actor
from bot.services.messages import add_notice
from bot.services.table_lookup import add_main_table
from bot.services.transactions import transactional
from db import tables
from db.database import UnitOfWork
from db.models import WelcomeNotice


@transactional
async def welcome_guild(db: UnitOfWork, actor: Actor) -> None:
    """Discord can repeat the join event. The main table records that the guild is known."""
    if not await tables.find_table(db, actor.scope):
        add_main_table(db, actor.guild_id)
        add_notice(db, actor, WelcomeNotice())
