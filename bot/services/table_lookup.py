"""Finding the actor's game table, which is created on first use."""

from bot.engine.house_rules import HouseRules
from bot.services.actor import Actor
from db import sessions, tables
from db.database import UnitOfWork
from db.models import GameTable, Session


async def get_table(db: UnitOfWork, actor: Actor) -> GameTable:
    return await tables.find_table(db, actor.scope) or add_main_table(db, actor.guild_id)


def add_main_table(db: UnitOfWork, guild_id: int) -> GameTable:
    db.inserted_main_table = db.inserted_main_table or add_table(db, guild_id, guild_id)
    return db.inserted_main_table


def add_table(db: UnitOfWork, guild_id: int, table_id: int, name: str = "") -> GameTable:
    session = Session(db.generate_id(), table_id, 1, db.generate_id(), db.generate_id())
    table = GameTable(table_id, guild_id, name, HouseRules(), (), session)
    tables.insert_table(db, table)
    sessions.insert_session(db, session)
    return table
