"""SIGKILL and outages. Every displayed result is stored, and every stored result is displayed."""

import asyncio
import itertools
import random
import re
from collections import Counter

import pytest

from tests.support.bot_process import IS_SOAK, TENFOLD_COMMAND, UNTHROTTLED_ENV
from tests.support.fake_models import ANY_EDIT, CALLBACK, CHANNEL_EDIT, CHANNEL_POST, Fault
from tests.support.launcher import SHORT_DELAYS, make_launcher_env
from tests.support.sqlite_queries import passes_integrity_checks
from tests.support.table_driver import (
    KEYCAP_1,
    KEYCAP_2,
    KEYCAP_3,
    THREE_OFFER_DICE,
    TableDriver,
    parse_burned_points,
)

SEED_COUNT, KILL_COUNT = (4, 50) if IS_SOAK else (1, 4)
ADJUSTER_POINTS = 5  # of DEX 65


async def send_random_actions(table, rng, roll_numbers):
    """Each roll has a unique note, which matches its card to its row."""
    while True:
        [action] = rng.choices(["roll", "burn", "end"], [8, 12, 1])
        cards = [message for message in table.public_messages if message.reactions][-3:]
        if action == "end":
            await table.gm.nowait.run_command("session end")
        elif action == "burn" and cards:
            await table.ann.send_reaction(
                rng.choice(cards), rng.choice([KEYCAP_1, KEYCAP_2, KEYCAP_3])
            )
        else:
            await table.ann.nowait.run_command("gt", f"dex vs 5 # no{next(roll_numbers)}")
        await asyncio.sleep(rng.uniform(0, 0.03))


def assert_displayed_results_are_stored(table):
    """Return the number of cards that were compared with their rows."""
    rolls_by_note = {roll["note"]: roll for roll in table.rolls}
    points_by_roll, points_by_session = Counter(), Counter()
    for entry in table.burn_entries:
        points_by_roll[entry["roll_id"]] += entry["amount"]
        points_by_session[entry["period_id"]] += entry["amount"]
    assert max(points_by_session.values(), default=0) <= ADJUSTER_POINTS
    for roll in rolls_by_note.values():
        assert roll["result"].offers[roll["result"].taken_offer].cost == points_by_roll[roll["id"]]
    card_count, recap_titles = 0, set()  # a kill just after a message is sent can repeat it
    for message in table.public_messages:
        if match := re.search(r"💬 (no\d+)", message.text):
            assert match[1] in rolls_by_note, f"Roll {match[1]} was displayed but is not stored"
            roll = rolls_by_note[match[1]]
            [dice_line] = re.findall("🎲 (.*)", message.text)
            displayed_dice = [int(re.search(r"\d+", face)[0]) for face in dice_line.split()]
            result = roll["result"]
            # A card sorts its dice, and shows a raised one at the difficulty.
            faces = sorted(result.dice, reverse=True)
            for face, text, displayed in zip(faces, dice_line.split(), displayed_dice, strict=True):
                is_cancelled_failure = "~~" in text and face < result.check.difficulty
                is_raised = "↑" in text or (is_cancelled_failure and parse_burned_points(message))
                assert displayed == (result.check.difficulty if is_raised else face)
            assert parse_burned_points(message) <= points_by_roll[roll["id"]]
            card_count += 1
        else:
            assert "Session" in message.title, f"Neither a card nor a recap: {message.text}"
            recap_titles.add(message.title)
    assert len(recap_titles) <= count_ended_sessions(table)
    return card_count


def count_cards(tables):
    return sum("🎲" in message.text for table in tables for message in table.public_messages)


def count_ended_sessions(table):
    return sum(bool(session["ended_at"]) for session in table.sessions)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
async def test_sigkill_during_rolls_burns_and_session_ends_loses_nothing(discord, seed):
    rng, roll_numbers = random.Random(seed), itertools.count()
    tables = [TableDriver(discord, channel) for channel in discord.channels[:2]]
    # At Discord's rate limit, the redraws after a long session would exceed the timeout.
    env = UNTHROTTLED_ENV | make_launcher_env(discord, SHORT_DELAYS)
    for restart_count in range(KILL_COUNT + 1):
        async with discord.run_bot(TENFOLD_COMMAND, env=env) as process:
            for table in tables:
                if restart_count:
                    await discord.wait_until(table.cards_match_database)
                else:
                    await table.create_character()
            if restart_count == KILL_COUNT:
                break
            discord.queue_dice(*rng.choices(range(1, 11), k=300))
            initial_count = count_cards(tables)
            async with asyncio.TaskGroup() as group:
                for table in tables:
                    group.create_task(send_random_actions(table, rng, roll_numbers))
                await discord.wait_until(lambda count=initial_count: count_cards(tables) > count)
                await asyncio.sleep(rng.uniform(0.05, 0.5))
                process.kill()
                await process.wait()
                group.cancel()
        assert passes_integrity_checks(discord.database_path)
        for table in tables:
            assert_displayed_results_are_stored(table)
    card_count = sum(map(assert_displayed_results_are_stored, tables))
    roll_count = sum(len(table.rolls) for table in tables)
    # A kill between a response and the record of its delivery duplicates that card.
    assert card_count >= roll_count >= KILL_COUNT
    print(
        f"{KILL_COUNT} kills: {card_count} cards checked, {roll_count} rolls, "
        f"{sum(len(table.burn_entries) for table in tables)} burns, "
        f"{sum(map(count_ended_sessions, tables))} session ends, "
        f"{discord.request_counts['POST message']} cards posted after a restart"
    )


@pytest.mark.parametrize("restarts", [False, True])
async def test_stale_cards_are_published_after_outage_without_refund(discord, restarts):
    table = TableDriver(discord)

    def are_cards_current():
        return card.title == "4 successes" and "delayed" in table.public_messages[-1].text

    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        card = await table.roll_gt()
        discord.expire_tokens()
        discord.faults += [
            Fault(CHANNEL_EDIT, 503, is_persistent=True),
            Fault(CHANNEL_POST, 503, is_persistent=True),
            Fault(CALLBACK, 404),
        ]
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.ann.nowait.run_command("gt", "dex vs 5 # delayed")
        await discord.wait_until(lambda: discord.request_counts["POST message"] >= 2)
        assert (table.public_messages, card.title) == ([card], "3 successes")
        if not restarts:
            discord.faults.clear()
            await discord.wait_until(are_cards_current)
    if restarts:
        discord.faults.clear()
        async with discord.run_bot(TENFOLD_COMMAND):
            await discord.wait_until(are_cards_current)
    assert ([roll["void"] for roll in table.rolls], table.burned_points) == ([False, False], 1)


async def test_undelivered_roll_and_burn_are_published_after_restart(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND) as process:
        await table.create_character()
        card = await table.roll_gt()
        discord.faults += [
            Fault(ANY_EDIT, 503, delay_seconds=600),
            Fault(CALLBACK, 503, delay_seconds=600),
        ]
        discord.queue_dice(*THREE_OFFER_DICE)
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.ann.nowait.run_command("gt", "dex vs 5 # undelivered")
        await discord.wait_until(lambda: not discord.faults)
        process.kill()
        await process.wait()
    assert (table.public_messages, card.title, table.burned_points) == ([card], "3 successes", 1)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.wait_for_text(card, "4 successes")
        recovered_card = await table.wait_for_public_message("undelivered")
        await discord.wait_until(lambda: recovered_card.reactions)
        await table.ann.send_reaction(recovered_card, KEYCAP_1)
        await table.wait_for_text(recovered_card, "DEX 63")
