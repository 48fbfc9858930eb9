"""Concurrent burns, and burns that race another operation on the same character."""

import asyncio
import re
from collections import Counter

import pytest

from tests.support.bot_process import IS_SOAK
from tests.support.table_driver import KEYCAP_1, KEYCAP_3, list_character_names, parse_burned_points

pytestmark = pytest.mark.asyncio(loop_scope="module")

ROUND_COUNT = 50 if IS_SOAK else 3


async def test_last_point_is_burned_once_across_concurrent_reactions(table):
    await table.create_character("Spent", "DEX 61")
    for round_number in range(1, ROUND_COUNT + 1):
        cards = [await table.roll_gt() for _ in range(3)]
        await asyncio.gather(*(table.ann.send_reaction(card, KEYCAP_1) for card in cards * 8))
        await table.discord.wait_until(
            lambda cards=cards: sum("⚠️" in card.text for card in cards) == 2
        )
        await table.discord.wait_for_handlers()
        assert all("DEX 60" in card.text for card in cards)
        assert sorted(card.title[0] for card in cards) == ["3", "3", "4"]
        assert sum("⚠️" in card.text for card in cards) == 2
        await table.gm.run_command("session end")
        assert table.burned_points == round_number
    print(
        f"{ROUND_COUNT * 24} reactions on {ROUND_COUNT * 3} cards for {ROUND_COUNT} points: "
        f"{table.burned_points} burned"
    )


async def test_concurrent_clicks_are_all_acknowledged_and_burn_once(table):
    card = await table.roll_gt(reaction_count=0, secret=True)
    button = card.components[0]
    await asyncio.gather(*(table.ann.click_component(card, button) for _ in range(10)))
    assert (card.title, table.burned_points) == ("4 successes", 1)


# Each prepare_* function returns a callable that sends the operation's final interaction.
async def prepare_session_end(table):
    return lambda: table.gm.run_command("session end")


async def prepare_undo(table):
    return lambda: table.ann.run_command("undo")


async def prepare_sheet_edit(table):
    interaction = await table.ann.run_command("character edit")
    return lambda: table.ann.submit_modal(interaction, "Name: Racer\nDEX 61")


async def prepare_deletion(table):
    prompt = (await table.ann.run_command("character delete", "Racer")).message
    return lambda: table.ann.click_component(prompt, prompt.components[0])


async def run_after_delay(delay_seconds, coroutine):
    await asyncio.sleep(max(delay_seconds, 0))
    await coroutine


@pytest.mark.parametrize(
    "prepare_operation", [prepare_session_end, prepare_undo, prepare_sheet_edit, prepare_deletion]
)
async def test_card_matches_database_after_burn_races_operation(table, prepare_operation):
    discord, is_undo, outcome_counts = table.discord, prepare_operation is prepare_undo, Counter()
    for round_index in range(ROUND_COUNT):
        await table.create_character("Racer", "DEX 65")
        card = await table.roll_with_three_offers()
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "4 successes")
        run_operation = await prepare_operation(table)
        # Sweeps the burn from 30 ms early to 30 ms late. Cubing concentrates the rounds near 0.
        offset_seconds = 0.03 * (2 * round_index / (ROUND_COUNT - 1) - 1) ** 3
        await asyncio.gather(
            run_after_delay(offset_seconds, table.ann.send_reaction(card, KEYCAP_3)),
            run_after_delay(-offset_seconds, run_operation()),
        )
        await table.discord.wait_for_handlers()
        await discord.wait_until(lambda card=card: card.title == table.rolls[-1]["result"].title)
        outcome_counts[card.title] += 1
        if is_undo and card.title == "3 successes":  # it won, and raised the offer's price
            assert "now costs 3 points" in card.text
        else:
            assert card.title in ("4 successes", "6 successes")
            # An undo reverts a burn. Any other operation that wins rejects it with a warning.
            assert ("⚠️" in card.text) == (card.title == "4 successes" and not is_undo)
        expected_points = int(card.title[0]) - 3
        assert parse_burned_points(card) == expected_points
        if prepare_operation is prepare_deletion:
            assert "Racer" not in list_character_names(discord.database_path)
            assert table.burned_points == 0  # no ledger entry outlives its character
            continue
        assert "Racer" in list_character_names(discord.database_path)
        assert table.burned_points == expected_points
        expected_score = {
            prepare_session_end: 65,
            prepare_undo: 65 - expected_points,
            prepare_sheet_edit: 60,
        }[prepare_operation]
        sheet = (await table.ann.run_command("character show")).message
        assert re.search(rf"DEX {expected_score}\b.* 6 dice", sheet.text), sheet.text
        delete_character = await prepare_deletion(table)
        await delete_character()
    operation_name = prepare_operation.__name__.removeprefix("prepare_")
    print(f"{ROUND_COUNT} races with {operation_name}: {dict(outcome_counts)}")
