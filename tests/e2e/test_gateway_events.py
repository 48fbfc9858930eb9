"""Gateway compression and resumption, and events that arrive early, late or duplicated."""

import pytest

from tests.support.fake_models import ADD_REACTION, CALLBACK, Fault
from tests.support.table_driver import (
    KEYCAP_1,
    KEYCAP_2,
    KEYCAP_3,
    ONE_OFFER_DICE,
    THREE_OFFER_DICE,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_gateway_is_compressed_with_zstd(table):
    assert (await table.roll_gt()).title == "3 successes"
    connection = table.discord.gateway.shards[0].connection
    assert connection.compression == "zstd-stream"
    assert 0 < connection.sent_byte_count < connection.uncompressed_byte_count / 2


async def test_roll_and_burn_make_minimum_number_of_requests(table):
    await table.discord.wait_for_handlers()
    initial_counts = table.discord.request_counts
    card = await table.roll_with_three_offers()
    await table.ann.send_reaction(card, KEYCAP_2)
    await table.wait_for_text(card, "5 successes")
    await table.discord.wait_for_handlers()
    request_counts = table.discord.request_counts - initial_counts
    assert request_counts == {"POST callback": 1, "PUT reaction": 3, "PATCH message": 1}


async def test_duplicate_and_reordered_reactions_burn_once_for_highest_offer(table):
    card = await table.roll_with_three_offers()
    await table.ann.send_reaction(card, KEYCAP_2, add=False)
    for emoji in (KEYCAP_2, KEYCAP_1, KEYCAP_2, KEYCAP_2.replace("\ufe0f", ""), KEYCAP_1):
        await table.ann.send_reaction(card, emoji)
    await table.ann.send_reaction(card, KEYCAP_2, add=False)
    await table.ann.send_reaction(card, KEYCAP_2, burst=True)
    await table.wait_for_text(card, "5 successes")
    await table.discord.wait_for_handlers()
    assert (card.title, table.burned_points) == ("5 successes", 2)


async def test_reaction_before_callback_response_burns_once(table):
    table.discord.faults.append(Fault(CALLBACK, delay_seconds=0.4))
    card = await table.roll_gt(reaction_count=0)
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")
    await table.discord.wait_for_handlers()
    assert table.burned_points == 1


async def test_slow_reaction_request_blocks_neither_roll_nor_burn(table):
    table.discord.faults.append(Fault(ADD_REACTION, delay_seconds=2))
    card = await table.roll_gt("dex vs 5", THREE_OFFER_DICE)
    await table.ann.send_reaction(card, KEYCAP_2)
    await table.wait_for_text(card, "5 successes")
    await table.discord.wait_until(lambda: card.reactions == [KEYCAP_1, KEYCAP_2, KEYCAP_3])
    assert (len(table.rolls), table.burned_points) == (1, 2)


async def test_duplicate_interaction_is_executed_once(table):
    table.discord.queue_dice(*ONE_OFFER_DICE)
    roll = await table.ann.run_command("gt", "dex vs 3")
    session_end = await table.gm.run_command("session end")
    for interaction in (roll, session_end):
        await table.discord.gateway.dispatch_event("INTERACTION_CREATE", interaction.event)
    await table.discord.wait_for_handlers()
    assert (len(table.rolls), len(table.sessions)) == (1, 2)


async def test_missed_events_are_processed_on_resume(table):
    card = await table.roll_gt()
    gateway = table.discord.gateway
    shard = gateway.shards[0]
    await gateway.drop_connections()
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.ann.nowait.run_command("dice", "2d6 # replayed")
    await table.wait_for_text(card, "4 successes")
    await table.wait_for_public_message("replayed")
    assert gateway.shards[0] is shard, "The bot sent IDENTIFY instead of RESUME"
    assert (len(table.rolls), table.burned_points) == (2, 1)
