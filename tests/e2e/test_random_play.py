"""After random play with faults, stops and crashes, every message matches the database."""

import asyncio
import random
import re
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from bot.interactions.rendering import render_message
from bot.services import publication, visibility
from bot.ui.roll_card import render_roll_card
from db.database import ID_TICKS_PER_SECOND, open_database
from db.models import MessageKey, MessageKind, TextNotice
from tests.e2e.random_play import RandomPlay
from tests.support import payloads
from tests.support.bot_process import IS_SOAK, TENFOLD_COMMAND, UNTHROTTLED_ENV
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.launcher import SHORT_DELAYS, make_launcher_env
from tests.support.samples import MELODY_SHEET
from tests.support.sqlite_queries import fetch_rows
from tests.support.table_driver import KEYCAP, TableDriver

SEED_COUNT = 20 if IS_SOAK else 1
ACTIONS_PER_ROUND, ROUNDS_PER_START, OUTAGE_ACTION_COUNT = 20, 2, 6
# The bot deletes a notice when it is sent, and a burn when it is undone.
AUDIT_SCHEMA = """
    CREATE TABLE audited_notices (body NOTICE TEXT);
    CREATE TRIGGER audit_notice AFTER INSERT ON notices BEGIN
        INSERT INTO audited_notices VALUES (new.body);
    END;
    CREATE TABLE audited_burns (id INTEGER, roll_id INTEGER, amount INTEGER, result RESULT TEXT);
    CREATE TRIGGER audit_burn AFTER INSERT ON ledger WHEN new.kind = 'burn' BEGIN
        INSERT INTO audited_burns
        SELECT new.id, id, new.amount, result FROM rolls WHERE id = new.roll_id;
    END;
"""


def describe_display(content, embeds, components):
    text = payloads.get_message_text({"content": content, "embeds": embeds})
    labels = [(item["custom_id"], item.get("label"), item.get("options")) for item in components]
    return text, [embed.get("color") for embed in embeds], labels


def compare_message(message, payload):
    """Yield a description of the difference, if there is one."""
    embeds = [payload.embed.to_dict()] if payload.embed else []
    components = [component.to_component_dict() for component in payload.components]
    expected = describe_display(payload.content, embeds, components)
    body = message and message.payload
    actual = message and describe_display(body["content"], body["embeds"], message.components)
    if actual != expected:
        yield f"Expected {expected}\nDisplayed {actual}"


async def list_card_differences(play, database):
    table, differences = play.table, []
    for kind in (MessageKind.ROLL, MessageKind.CALL):
        for (card_id,) in fetch_rows(play.discord.database_path, f"SELECT id FROM {kind}"):
            key = MessageKey(kind, card_id, table.guild_id, int(table.channel["id"]))
            state = await publication.load_message(database, key)
            record, payload, reaction_count = await render_message(None, state, {})
            if payload:
                message = play.discord.messages.get(str(record.message_id))
                differences += compare_message(message, payload)
                if message and len(message.reactions) < reaction_count:
                    differences.append(f"Reactions are missing from {message.text!r}")
    for note, message in play.private_cards.items():
        roll = next(roll for roll in table.rolls if roll["note"] == note)
        key = MessageKey(MessageKind.ROLL, roll["id"], table.guild_id, roll["channel_id"])
        state = await publication.load_message(database, key)
        viewer = visibility.Audience(state.roll.audience_id, user_id=state.roll.roller_id)
        card = render_roll_card(visibility.view_card(state, viewer), {})
        differences += compare_message(message, card.payload)
    return differences


def list_missing_notices(table):
    rows = fetch_rows(table.discord.database_path, "SELECT body FROM audited_notices")
    expected = Counter(body.text for (body,) in rows if isinstance(body, TextNotice))
    expected.update(f"session-{row['number']}.csv" for row in list_played_sessions(table))
    expected.update(f"Session {row['number']}" for row in table.sessions if row["ended_at"])
    actual = Counter()
    for message in table.public_messages:
        actual.update([message.payload["content"], *message.files])
        actual.update(re.findall(r"Session \d+", message.title))
    return [f"Missing notice: {text}" for text in (expected - actual).elements()]


def list_played_sessions(table):
    """List the ended sessions whose recap has a log, which omits secret rolls."""
    session_ids = {roll["session_id"] for roll in table.rolls if not roll["announced"]}
    return [row for row in table.sessions if row["ended_at"] and row["id"] in session_ids]


def list_displayed_prices(tap, charged_at):
    """A button carries its price. A reaction's is on the card, from the tap until the charge."""
    if tap.button:
        return [int(re.search(r"Burn (\d+)", tap.button["label"])[1])]
    history = [entry for entry in tap.card.embed_history if entry[0] <= charged_at]
    first_index = sum(edited_at <= tap.sent_at for edited_at, _ in history) - 1
    texts = (payloads.get_message_text({"embeds": embeds}) for _, embeds in history[first_index:])
    pattern = rf"{tap.offer}\ufe0f{KEYCAP} Burn (\d+)"
    return [int(price) for text in texts for price in re.findall(pattern, text)]


def assert_no_burn_exceeds_its_label(play):
    """Return the number of burns."""
    burns = fetch_rows(play.discord.database_path, "SELECT * FROM audited_burns ORDER BY id")
    message_ids = {roll["id"]: str(roll["message_id"]) for roll in play.table.rolls}
    previous_times = {}
    for burn_id, roll_id, amount, result in burns:
        charged_at, offer = burn_id / ID_TICKS_PER_SECOND, result.taken_offer
        prices = [
            price
            for tap in play.burn_taps
            if tap.offer == offer and previous_times.get((roll_id, offer), 0) < tap.sent_at
            if tap.sent_at <= charged_at
            if (
                f":{roll_id}:" in tap.button["custom_id"]
                if tap.button
                else tap.card.payload["id"] == message_ids[roll_id]
            )
            for price in list_displayed_prices(tap, charged_at)
        ]
        assert amount <= max(prices, default=0), f"Offer {offer} took {amount}, labelled {prices}"
        previous_times[roll_id, offer] = charged_at - 1  # a tap may have been in flight
    return len(burns)


async def wait_until_messages_match_database(play):
    play.discord.faults.clear()
    deadline = time.monotonic() + TIMEOUT_SECONDS
    async with open_database(play.discord.database_path, exclusive=False) as database:
        while True:
            await play.discord.wait_for_idle(0.1)
            errors = await list_card_differences(play, database) + list_missing_notices(play.table)
            if not errors:
                return
            assert time.monotonic() < deadline, "\n\n".join(errors)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
async def test_messages_equal_stored_state_after_random_play(discord, seed):
    table = TableDriver(discord)
    play = RandomPlay(table, random.Random(seed))
    env = UNTHROTTLED_ENV | make_launcher_env(discord, SHORT_DELAYS)
    stop_methods = [asyncio.subprocess.Process.terminate, asyncio.subprocess.Process.kill]
    for start_index, stop_process in enumerate(play.rng.sample(stop_methods, 2)):
        async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
            if not start_index:
                with closing(sqlite3.connect(discord.database_path)) as connection:
                    connection.executescript(AUDIT_SCHEMA)
                await table.create_character()
                await table.bo.run_command("character new", "Melody", "TurboPulp", MELODY_SHEET)
                await play.burn_offer(await table.roll_gt())  # every random burn may be too late
                await discord.wait_until(lambda: table.burned_points)
            for _ in range(ROUNDS_PER_START):
                await play.run_actions(ACTIONS_PER_ROUND)
                await wait_until_messages_match_database(play)
            await play.run_actions(ACTIONS_PER_ROUND)
            await play.start_outage()
            await play.run_actions(OUTAGE_ACTION_COUNT)
            stop_process(process)
            await process.wait()
        play.private_cards.clear()
        discord.faults.clear()
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        await wait_until_messages_match_database(play)
    burn_count = assert_no_burn_exceeds_its_label(play)
    notice_count = sum("rolled in secret" in message.text for message in table.public_messages)
    assert notice_count >= sum(roll["announced"] for roll in table.rolls)
    assert burn_count
    print(f"{len(table.rolls)} rolls, {burn_count} burns, {len(table.sessions)} sessions")
