"""What an outage or a stop leaves unpublished is published later, within Discord's limits."""

import pytest

from tests.support import payloads
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_models import (
    ADD_REACTION,
    ANY_EDIT,
    CALLBACK,
    CHANNEL_POST,
    DISCONNECT,
    Fault,
)
from tests.support.launcher import SHORT_DELAYS, make_launcher_env
from tests.support.table_driver import KEYCAP_1, KEYCAP_2, KEYCAP_3, THREE_OFFER_DICE, TableDriver


def run_bot(discord):
    return discord.run_bot(TENFOLD_COMMAND, env=make_launcher_env(discord, SHORT_DELAYS))


@pytest.mark.parametrize("restarts", [False, True])
async def test_recap_call_and_notices_are_published_after_an_outage(discord, restarts):
    table = TableDriver(discord)
    expected_texts = ["rolled in secret", "A call for GT", "DEX 65 → 66", "Session 1"]

    async def wait_for_messages():
        discord.faults.clear()
        return [await table.wait_for_public_message(text) for text in expected_texts]

    async with run_bot(discord):
        await table.create_character()
        await table.roll_gt()
        form = await table.ann.run_command("character edit")
        discord.faults += [
            Fault(CALLBACK, 404, is_persistent=True),
            Fault(CHANNEL_POST, 503, is_persistent=True),
        ]
        for send_interaction in (
            lambda: table.ann.nowait.run_command("gt", "dex vs 3", secret=True),
            lambda: table.gm.nowait.run_command("call", "dex vs 5"),
            lambda: table.ann.nowait.submit_modal(form, "Name: Gregory\nDEX 66"),
            lambda: table.gm.nowait.run_command("session end"),
        ):
            await send_interaction()
            await discord.wait_for_handlers()
        await discord.wait_until(lambda: len(table.sessions) == 2)
        assert len(table.public_messages) == 1
        if not restarts:
            *_, recap = await wait_for_messages()
    if restarts:
        async with run_bot(discord):
            *_, recap = await wait_for_messages()
    assert list(recap.files) == ["session-1.csv"]
    assert len(table.public_messages) == 6  # with the first card, and the secret roll's button


async def test_reactions_that_a_stop_interrupted_are_added_at_next_start(discord):
    table = TableDriver(discord)
    async with run_bot(discord) as process:
        await table.create_character()
        discord.faults.append(Fault(ADD_REACTION, delay_seconds=600))
        card = await table.roll_gt("dex vs 5", THREE_OFFER_DICE)
        process.kill()
        await process.wait()
    assert card.reactions == [KEYCAP_1]
    async with run_bot(discord):
        await discord.wait_until(lambda: card.reactions == [KEYCAP_1, KEYCAP_2, KEYCAP_3])
    assert table.public_messages == [card]


async def test_catch_up_without_embed_links_keeps_the_embed(discord):
    table = TableDriver(discord)
    async with run_bot(discord):
        await table.create_character()
        card = await table.roll_gt()
        discord.faults.append(Fault(ANY_EDIT, DISCONNECT, is_persistent=True))
        await table.gm.run_command("session end")
    discord.faults[:] = [Fault("GET /ws", 503)]  # the permissions arrive late
    await discord.deny_permissions(table.channel, payloads.EMBED_LINKS)
    async with run_bot(discord):
        await discord.wait_until(lambda: table.rolls[0]["shown"] == table.rolls[0]["revision"])
    assert card.title == "3 successes"


async def test_old_cards_are_redrawn_latest_first_within_the_rate_limit(discord):
    table = TableDriver(discord)
    async with run_bot(discord):
        await table.create_character()
        cards = [await table.roll_gt() for _ in range(7)]
    discord.enforces_rate_limits = True
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.gm.run_command("session end")
        await discord.wait_until(lambda: all(KEYCAP_1 not in card.text for card in cards))
    edit_times = [card.embed_history[-1][0] for card in cards]
    assert edit_times == sorted(edit_times, reverse=True)
    assert discord.rate_limited_requests == []
