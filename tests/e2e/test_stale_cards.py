"""A change redraws every card that it affects, and a tap never charges more than its label."""

import pytest

from tests.support.fake_models import (
    ANY_EDIT,
    CALLBACK,
    CHANNEL_POST,
    DISCONNECT,
    Fault,
)
from tests.support.table_driver import (
    KEYCAP_1,
    KEYCAP_3,
    THREE_OFFER_DICE,
    list_burn_buttons,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def confirm_undo(table, **options):
    prompt = (await table.gm.run_command("undo", **options)).message
    choice = prompt.components[0]
    values = [option["value"] for option in choice.get("options", [])[:1]]
    await table.gm.click_component(prompt, choice, *values)


async def burn_on_secret_card(table):
    card = await table.roll_gt("dex vs 5", THREE_OFFER_DICE, reaction_count=0, secret=True)
    await table.ann.click_component(card, card.components[0])
    assert list_burn_buttons(card)[-1]["label"].startswith("Burn 2 more")
    return card


@pytest.mark.parametrize("failure_count", [0, 1])
async def test_undo_redraws_private_card(table, failure_count):
    card = await burn_on_secret_card(table)
    table.discord.faults += [Fault(ANY_EDIT, DISCONNECT)] * failure_count
    await table.ann.run_command("undo")
    await table.discord.wait_until(lambda: card.title == "3 successes")
    assert list_burn_buttons(card)[-1]["label"].startswith("Burn 3")


async def test_outdated_button_spends_nothing_and_redraws_card_whose_token_expired(table):
    card = await burn_on_secret_card(table)
    table.discord.expire_tokens()
    await table.ann.run_command("undo")
    await table.discord.wait_for_handlers()
    assert card.title == "4 successes"
    tap = await table.ann.click_component(card, list_burn_buttons(card)[-1])
    await table.discord.wait_until(lambda: tap.followups)
    assert "now costs 3 points" in tap.message.text
    assert (card.title, table.burned_points) == ("3 successes", 0)
    await table.ann.click_component(card, list_burn_buttons(card)[-1])
    assert (card.title, table.burned_points) == ("6 successes", 3)


@pytest.mark.parametrize("status", [DISCONNECT, 403])
async def test_reaction_on_outdated_card_spends_nothing_and_says_why(table, status):
    card = await table.roll_with_three_offers()
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")
    table.discord.faults.append(Fault(ANY_EDIT, status, is_persistent=True))
    await table.ann.run_command("undo")
    await table.discord.wait_for_handlers()
    await table.ann.send_reaction(card, KEYCAP_3)
    await table.discord.wait_until(lambda: table.rolls[0]["warning"] or table.burned_points)
    assert (card.title, table.burned_points) == ("4 successes", 0)
    if status == DISCONNECT:
        table.discord.faults.clear()
    assert (await table.wait_for_public_message("now costs 3 points")).title == "3 successes"


async def test_burn_and_void_redraw_the_balance_on_other_cards(table):
    other_card, card = await table.roll_gt(), await table.roll_gt()
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(other_card, "DEX 64")
    await confirm_undo(table, void=True)
    await table.wait_for_text(card, "Void")
    await table.wait_for_text(other_card, "DEX 65")
    assert KEYCAP_1 not in card.text


async def test_session_end_removes_offers_and_its_undo_restores_them(table):
    card = await table.roll_gt()
    await table.gm.run_command("session end")
    await table.discord.wait_until(lambda: KEYCAP_1 not in card.text)
    await confirm_undo(table)
    await table.discord.wait_until(lambda: KEYCAP_1 in card.text)


async def test_tap_on_stale_card_redraws_it_and_says_why(table):
    card = await table.roll_gt(reaction_count=0, secret=True)
    table.discord.expire_tokens()
    await table.gm.run_command("session end")
    tap = await table.ann.click_component(card, list_burn_buttons(card)[0])
    await table.discord.wait_until(lambda: tap.followups)
    assert "session has ended" in tap.message.text
    assert (list_burn_buttons(card), table.burned_points) == ([], 0)


async def test_retried_post_that_was_applied_shows_the_latest_state(table):
    failure = Fault(CHANNEL_POST, 503, is_persistent=True, applies_request=True)
    table.discord.faults += [Fault(CALLBACK, 404), failure]
    await table.ann.nowait.run_command("dice", "2d6 # landed")
    card = await table.wait_for_public_message("landed")
    await confirm_undo(table, void=True)
    table.discord.faults.clear()
    await table.wait_for_text(card, "Void")


async def test_second_session_end_asks_before_ending_an_empty_session(table):
    await table.roll_gt()
    await table.gm.run_command("session end")
    prompt = (await table.gm.run_command("session end")).message
    assert (prompt.is_ephemeral, len(table.sessions)) == (True, 2)
    assert "already ended" in prompt.text


async def test_retry_of_stat_form_leaves_one_private_card(table):
    bo = table.bo
    card = await table.roll_gt("6d10 vs 5", THREE_OFFER_DICE, 0, bo, secret=True)
    form = await bo.click_component(card, card.components[0])
    error = (await bo.submit_modal(form, "STR", "banana")).message
    await bo.submit_modal(await bo.click_component(error, error.components[0]), "STR", "62")
    await table.discord.wait_until(lambda: list_burn_buttons(card))
    await table.discord.wait_for_handlers()
    messages = [m for m in table.discord.messages.values() if m.title == "3 successes"]
    assert [m for m in messages if m.payload["guild_id"] == str(table.guild_id)] == [card]
    await bo.click_component(card, card.components[0])
    assert card.title == "4 successes"


async def test_super_reaction_burns_once(table):
    card = await table.roll_gt()
    await table.ann.send_reaction(card, KEYCAP_1, burst=True)
    await table.wait_for_text(card, "4 successes")
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.discord.wait_for_handlers()
    assert table.burned_points == 1
