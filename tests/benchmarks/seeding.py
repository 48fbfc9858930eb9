"""Seeds a database in bulk, with the db layer's own statements and a seeded random generator."""

import random
import sqlite3
import time
from contextlib import asynccontextmanager, closing
from itertools import cycle
from typing import NamedTuple

from msgspec import structs

from bot.engine.balances import Balances, EntryKind
from bot.engine.house_rules import HouseRules
from bot.engine.models import RollContext
from bot.engine.prompts import NO_ANSWERS
from bot.engine.registry import GAMES, parse_sheet
from bot.services.table_lookup import add_table
from db import characters, ledger, rolls, sessions, tables
from db.database import UnitOfWork, open_database
from db.models import Character, LedgerEntry, Roll, Session, UserOrRole
from tests.benchmarks import sheets

CHARACTERS_PER_GUILD, SESSIONS_PER_GUILD, ROLLS_PER_GUILD = 10, 4, 100
ROLLS_PER_ENDED_SESSION = 50


class TableSize(NamedTuple):
    """The amount of data at the table where the scenario runs."""

    has_max_size_sheets: bool
    character_count: int  # owned by the player
    party_size: int
    session_count: int  # ended sessions
    roll_count: int  # in the open session


@asynccontextmanager
async def open_seeder(database_path):
    async with open_database(database_path) as database:
        with closing(sqlite3.connect(database_path)) as connection:
            # Seed data needs no durability.
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
            seeder = Seeder(UnitOfWork(database), connection)
            yield seeder
            seeder.flush_writes()


class Seeder:
    def __init__(self, db, connection):
        self._db, self._connection, self._rng = db, connection, random.Random(10)
        self._sheets = [
            _parse_sheet(system, sheets.make_random_sheet_text(system, self._rng))
            for system in [*GAMES] * 100
        ]
        self._results_by_system = {system: [] for system in GAMES}
        for sheet in self._sheets * 5:
            self._results_by_system[sheet.system].append(self._make_result(sheet))

    def flush_writes(self):
        with self._connection:
            for statement in self._db.writes:
                self._connection.execute(*statement)
        self._db.writes.clear()

    def seed_other_guilds(self, guild_count):
        """Inserts are interleaved, so each guild's rows are fragmented as in production."""
        rng, parties = self._rng, []
        for _ in range(guild_count):
            guild_id = rng.getrandbits(56)
            table = add_table(self._db, guild_id, guild_id)
            owner_ids = [rng.getrandbits(56) for _ in range(CHARACTERS_PER_GUILD // 2)]
            tables.upsert_gm(self._db, table, UserOrRole(owner_ids[0]))
            party = [
                self._add_character(table, owner_id, name)
                for owner_id in owner_ids
                for name in sheets.make_names(2)
            ]
            parties.append((table, party))
        for _ in range(SESSIONS_PER_GUILD):
            parties = [(self._start_next_session(table), party) for table, party in parties]
            for _ in range(ROLLS_PER_GUILD // SESSIONS_PER_GUILD):
                for table, party in parties:
                    self._add_roll(table, rng.choice(party), table.id)
                self.flush_writes()

    def seed_scenario_table(self, channel, size, player_id, disposable_user_ids):
        """`player_id` gets half of the rolls, and each disposable user `size.roll_count` more."""
        guild_id, channel_id = int(channel["guild_id"]), int(channel["id"])
        table = add_table(self._db, guild_id, guild_id)
        scenario_sheets = [
            _parse_sheet(
                system,
                sheets.make_scenario_sheet_text(system, is_max_size=size.has_max_size_sheets),
            )
            for system in GAMES
        ]
        spare_count = size.character_count - len(scenario_sheets)
        for index, sheet in zip(range(spare_count), cycle(scenario_sheets)):
            self._add_character(table, player_id, f"Spare {index}", sheet)
        player_characters = [
            self._add_character(table, player_id, f"{sheet.system} hero", sheet)
            for sheet in scenario_sheets
        ]
        party_names = sheets.make_names(size.party_size)
        party = [
            self._add_character(table, 1000 + index, name, sheet)
            for index, (name, sheet) in enumerate(zip(party_names, cycle(scenario_sheets)))
        ]
        for user_id in disposable_user_ids:
            character = self._add_character(table, user_id, "Guest")
            for _ in range(size.roll_count):
                self._add_roll(table, character, channel_id)
        for roll_count in [ROLLS_PER_ENDED_SESSION] * size.session_count + [size.roll_count]:
            table = self._start_next_session(table)
            for _ in range(roll_count):
                character = self._rng.choice(self._rng.choice([player_characters, party]))
                may_burn = character not in player_characters
                self._add_roll(table, character, channel_id, may_burn=may_burn)

    def _make_result(self, sheet):
        rng, context = self._rng, RollContext(sheet, Balances(), HouseRules(), NO_ANSWERS)
        text = f"dex vs {rng.randint(3, 9)}" if sheet.system == "GT" else "flair"
        check = GAMES[sheet.system].plan_roll(text, context).check
        return check.roll_dice(lambda sides: rng.randint(1, sides))

    def _add_character(self, table, owner_id, name, sheet=None):
        sheet = sheet or self._rng.choice(self._sheets)
        owner_name = f"P{owner_id % 997}"
        character = Character(self._db.generate_id(), table.id, owner_id, owner_name, name, sheet)
        characters.insert_character(self._db, character)
        characters.upsert_roster_entry(self._db, table, character, is_bound=True, is_npc=False)
        return character

    def _start_next_session(self, table):
        db, previous = self._db, table.session
        sessions.update_session(db, structs.replace(previous, ended_at=db.generate_id()))
        session = Session(
            db.generate_id(), table.id, previous.number + 1, db.generate_id(), previous.chapter_id
        )
        sessions.insert_session(db, session)
        return structs.replace(table, session=session)

    def _add_roll(self, table, character, channel_id, *, may_burn=True):
        db, rng, roll_id = self._db, self._rng, self._db.generate_id()
        result = rng.choice(self._results_by_system[character.sheet.system])
        roll = Roll(
            roll_id, table.id, table.id, table.session.id, channel_id, channel_id,
            character.owner_id, character.name, result, roll_id,
            note="off the chandelier" * (rng.random() < 0.2), is_secret=rng.random() < 0.05,
            character_id=character.id, published_revision=roll_id, message_id=roll_id,
            uses_buttons=True, is_public=True, created_at=int(time.time()),
        )  # fmt: skip
        rolls.insert_roll(db, roll)
        if may_burn and result.system == "GT" and rng.random() < 0.2:
            burn_fields = (table.session.id, EntryKind.BURN, "DEX", 1, roll_id, result)
            ledger.insert_entry(
                db,
                LedgerEntry(
                    db.generate_id(), table.id, character.id, character.owner_id, *burn_fields
                ),
            )


def _parse_sheet(system, text):
    return parse_sheet(text, GAMES[system], HouseRules()).sheet
