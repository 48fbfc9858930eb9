"""A database of each released schema version migrates with no loss of data.

`python -m tests.db.test_migrations` writes the fixture for the newest schema.
"""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bot.engine.balances import EntryKind
from bot.services import (
    characters,
    conditions,
    gt,
    history,
    privacy,
    publication,
    rolls,
    sessions,
    tables,
    turbopulp,
    undo,
)
from db import backups
from db.connection import read_schema_version
from db.database import open_database
from db.migrations import load_migrations
from db.models import UserOrRole
from tests.db import workload
from tests.support.services import ANN_ID, BO_ID, GM_ID, SIDE_CHANNEL_ID, make_actor

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
RELEASED_SCHEMA_VERSIONS = [1]


async def populate_database(database):
    ann, gm = make_actor(database, ANN_ID), make_actor(database, GM_ID)
    await workload.create_characters(database)
    await workload.play_session(database)
    await tables.create_table(make_actor(database, GM_ID, SIDE_CHANNEL_ID), "Side")
    await tables.add_gm(make_actor(database, GM_ID, SIDE_CHANNEL_ID), UserOrRole(7, is_role=True))
    await tables.update_settings(gm, {"special_skills": "Sorcery", "skill_slots": 4})
    await characters.create_character(
        make_actor(database, BO_ID),
        "Søren",
        workload.GT,
        "DEX 31; Skills: C# (specialist), Army (swim); Notes: x",
    )
    await conditions.add_condition(ann, "Wounded", "daring", 2, "")
    with workload.patch_dice(1, 9):
        roll = (await rolls.make_roll(ann, workload.TURBOPULP, "occult")).roll
    await turbopulp.use_trait(ann, roll.id, "Brave")
    await turbopulp.take_forward(ann, roll.id)
    with workload.patch_dice(6):
        await gt.burn_adjusters(
            ann, (await rolls.make_roll(ann, workload.GT, "dex vs 7 # last")).roll.id, 2
        )


def count_rows_by_table(path):
    with closing(sqlite3.connect(path)) as connection:
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for (name,) in names
        }


@pytest.mark.parametrize("version", RELEASED_SCHEMA_VERSIONS)
async def test_old_schema_opens_with_all_data_and_accepts_writes(tmp_path, version):
    path = Path(shutil.copy(FIXTURE_DIRECTORY / f"schema-{version}.db", tmp_path))
    assert await read_schema_version(path) == version
    row_counts = count_rows_by_table(path)
    assert all(row_counts.values())
    async with open_database(path) as database:
        assert row_counts.items() <= count_rows_by_table(path).items()
        ann, gm = make_actor(database, ANN_ID), make_actor(database, GM_ID)
        status = await sessions.get_status(gm)
        states = {state.character.name: state for state in status.characters}
        assert status.table.rules.special_skills == ("Sorcery",)
        assert states["Søren"].character.sheet.slot_count == 3
        assert states["Mel"].character.sheet.conditions[0].penalty == 2
        assert (
            states["Mel"].balances.get_total(EntryKind.FORWARD)
            == states["Mel"].balances.get_total(EntryKind.SKILL_USE, "Occult")
            == 1
        )
        assert states["Greg"].balances.get_total(EntryKind.BURN, "DEX") == 2
        assert (await tables.get_overview(make_actor(database, GM_ID, SIDE_CHANNEL_ID))).table.gms[
            0
        ] == UserOrRole(7, True)
        assert len((await privacy.export_data(ann))["rolls"]) == 6

        latest_roll = (await history.get_first_page(ann)).rolls[0]
        assert (latest_roll.note, latest_roll.result.title) == ("last", "2 successes")
        await gt.burn_adjusters(ann, latest_roll.id, 3, shown_price=1)
        assert (await history.get_first_page(ann)).rolls[0].result.title == "3 successes"
        await undo.undo_action(ann)
        await undo.undo_action(ann)
        notice, _ = await publication.load_message(database, ann.stale_messages[-1])
        assert "2 points" in notice.body.text
        await sessions.end_session(gm)
        assert (await sessions.get_status(gm)).table.session.number == 3


async def main():
    with TemporaryDirectory() as temporary_directory:
        async with open_database(path := Path(temporary_directory) / "new.db") as database:
            await populate_database(database)
        await backups.create_backup(path, FIXTURE_DIRECTORY / f"schema-{len(load_migrations())}.db")


if __name__ == "__main__":
    asyncio.run(main())
