"""A Discord request is rejected, fails or is dropped. A spend is then displayed or refunded."""

import pytest

from tests.support import payloads
from tests.support.bot_process import ERROR_LEVEL_PATTERN
from tests.support.fake_models import (
    ADD_REACTION,
    CALLBACK,
    CHANNEL_EDIT,
    CHANNEL_POST,
    DISCONNECT,
    FOLLOWUP,
    WEBHOOK_EDIT,
    Fault,
)
from tests.support.payloads import make_snowflake
from tests.support.table_driver import KEYCAP_1, ONE_OFFER_DICE, list_burn_buttons

pytestmark = pytest.mark.asyncio(loop_scope="module")

parametrize_status = pytest.mark.parametrize("status", [429, 500, 503, 403, 404, DISCONNECT])
PERMANENT_STATUSES = (403, 404)


def inject_faults(table, *patterns, status=403, **options):
    table.discord.faults += [Fault(pattern, status, **options) for pattern in patterns]


async def wait_for_card(table, predicate):
    return await table.discord.wait_until(
        lambda: next(filter(predicate, table.public_messages), None)
    )


async def assert_roll_can_be_burned(table):
    """Roll without waiting for the response, and burn on the first card that has reactions."""
    table.discord.queue_dice(*ONE_OFFER_DICE)
    await table.ann.nowait.run_command("gt", "dex vs 3")
    card = await wait_for_card(table, lambda message: message.reactions)
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")
    assert (len(table.rolls), table.burned_points, table.discord.faults) == (1, 1, [])


@parametrize_status
async def test_roll_has_one_card_when_callback_fails(table, status):
    inject_faults(table, CALLBACK, status=status)
    await assert_roll_can_be_burned(table)
    assert len(table.public_messages) == 1


@parametrize_status
async def test_roll_is_displayed_or_voided_when_fallback_post_fails(table, status):
    inject_faults(table, CALLBACK, status=404)
    inject_faults(table, CHANNEL_POST, status=status)
    if status in PERMANENT_STATUSES:
        await table.ann.nowait.run_command("gt", "dex vs 3")
        await table.discord.wait_until(lambda: [roll["void"] for roll in table.rolls] == [True])
        assert "Void" in (await table.wait_for_public_message("🚫")).text
        assert len(table.public_messages) == 1
    else:
        await assert_roll_can_be_burned(table)


@parametrize_status
async def test_burn_is_displayed_on_same_or_new_card_when_edit_fails(table, status):
    card = await table.roll_gt()
    table.discord.expire_tokens()
    inject_faults(table, CHANNEL_EDIT, status=status)
    await table.ann.send_reaction(card, KEYCAP_1)
    updated_card = await table.wait_for_public_message("4 successes")
    assert (updated_card is card) == (status not in PERMANENT_STATUSES)
    await table.discord.wait_until(table.cards_match_database)
    assert table.burned_points == 1


@parametrize_status
async def test_burn_is_displayed_on_same_card_when_edit_by_token_fails(table, status):
    card = await table.roll_gt()
    inject_faults(table, WEBHOOK_EDIT, status=status)
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")
    assert (table.public_messages, table.burned_points, table.discord.faults) == ([card], 1, [])


@parametrize_status
async def test_roll_can_be_burned_when_adding_reaction_fails(table, status):
    inject_faults(table, ADD_REACTION, status=status)
    card = await table.roll_gt(reaction_count=0)
    await table.discord.wait_until(lambda: card.reactions or list_burn_buttons(card))
    if buttons := list_burn_buttons(card):
        await table.ann.click_component(card, buttons[0])
    else:
        await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")


@parametrize_status
async def test_secret_roll_is_announced_when_followup_fails(table, status):
    inject_faults(table, FOLLOWUP, status=status)
    assert (await table.roll_gt(reaction_count=0, secret=True)).is_ephemeral
    await table.wait_for_public_message("rolled in secret")
    assert len(table.public_messages) == 1


@parametrize_status
async def test_button_burn_is_displayed_when_callback_fails(table, status):
    table.discord.bot_permissions &= ~payloads.ADD_REACTIONS
    card = await table.roll_gt(reaction_count=0)
    inject_faults(table, CALLBACK, status=status)
    await table.ann.nowait.click_component(card, card.components[0])
    await table.wait_for_text(card, "4 successes")
    assert table.burned_points == 1


@pytest.mark.parametrize("status", [500, DISCONNECT])
async def test_callback_applied_despite_error_is_not_duplicated(table, status):
    inject_faults(table, CALLBACK, status=status, applies_request=True)
    await assert_roll_can_be_burned(table)
    assert len(table.public_messages) == 1


async def test_post_applied_despite_error_is_not_duplicated(table):
    inject_faults(table, CALLBACK, status=404)
    inject_faults(table, CHANNEL_POST, status=503, applies_request=True)
    await assert_roll_can_be_burned(table)
    assert len(table.public_messages) == 1


async def test_followup_is_sent_after_callback_applied_despite_error(table):
    inject_faults(table, CALLBACK, status=500, applies_request=True)
    await table.roll_gt(reaction_count=0, secret=True)
    await table.wait_for_public_message("rolled in secret")


@pytest.mark.parametrize("status", [500, DISCONNECT])
async def test_card_is_sent_after_deferral_applied_despite_error(table, status):
    inject_faults(table, CALLBACK, status=status, applies_request=True)
    with table.lock_database():
        await table.ann.run_command("dice", "2d6 # slow")
    await table.wait_for_public_message("slow")


@pytest.mark.parametrize("command", ["session end", "session scene"])
async def test_gm_command_is_announced_when_callback_fails(table, command):
    await table.roll_gt()
    inject_faults(table, CALLBACK, status=404)
    await table.gm.nowait.run_command(command)
    await table.discord.wait_until(lambda: len(table.public_messages) == 2)


async def test_card_is_replaced_when_reaction_and_edit_both_fail(table):
    inject_faults(table, ADD_REACTION, WEBHOOK_EDIT, CHANNEL_EDIT)
    await table.roll_gt(reaction_count=0)
    card = await wait_for_card(table, list_burn_buttons)
    await table.ann.click_component(card, card.components[0])
    assert card.title == "4 successes"


async def test_card_deleted_before_reactions_is_not_reposted_and_stays_in_history(table):
    discord = table.discord
    discord.faults.append(Fault(CALLBACK, delay_seconds=0.3))
    message_id = (await table.roll_gt(reaction_count=0)).payload["id"]
    del discord.messages[message_id]
    await discord.wait_until(
        lambda: any(message_id in request for request in discord.rejected_requests)
    )
    await table.discord.wait_for_handlers()
    assert table.public_messages == []
    assert "3 successes" in (await table.bo.run_command("history")).message.text


async def test_burn_on_deleted_card_posts_new_card(table):
    card = await table.roll_gt()
    del table.discord.messages[card.payload["id"]]
    await table.ann.send_reaction(card, KEYCAP_1)
    assert "DEX 64" in (await table.wait_for_public_message("4 successes")).text


@pytest.mark.parametrize("is_locked", [False, True])
async def test_burn_in_archived_thread_is_displayed_or_refunded(table, is_locked):
    thread = payloads.make_channel(
        make_snowflake(), str(table.guild_id), "thread", table.channel["id"]
    )
    card = await table.roll_gt(user=table.create_user("Ann", channel=thread))
    table.discord.expire_tokens()
    table.discord.archived_thread_ids.add(thread["id"])
    if is_locked:
        table.discord.locked_thread_ids.add(thread["id"])
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.discord.wait_until(lambda: table.rolls[0]["shown"] > table.rolls[0]["id"])
    await table.discord.wait_until(table.cards_match_database)
    assert table.burned_points == (0 if is_locked else 1)


async def test_refunded_burn_can_be_repeated(table):
    card = await table.roll_gt()
    inject_faults(table, WEBHOOK_EDIT, CHANNEL_EDIT, CHANNEL_POST)
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.discord.wait_until(lambda: not table.discord.faults and not table.burned_points)
    await table.discord.wait_until(table.cards_match_database)
    assert card.title == "3 successes"
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "DEX 64")


async def test_burn_succeeds_after_interaction_token_expires(table):
    card = await table.roll_gt()
    table.discord.expire_tokens()
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.wait_for_text(card, "4 successes")


async def roll_with_expired_token(table, **options):
    table.discord.queue_dice(*ONE_OFFER_DICE)
    with table.lock_database():
        interaction = await table.ann.run_command("gt", "dex vs 3", **options)
        interaction.is_token_expired = True


async def test_roll_with_expired_token_is_posted_to_channel(table):
    await roll_with_expired_token(table)
    await table.wait_for_public_message("3 successes")


async def test_secret_roll_with_expired_token_stays_secret(table):
    await roll_with_expired_token(table, secret=True)
    notice = await table.wait_for_public_message("can open it")
    error_message = (await table.bo.click_component(notice, notice.components[0])).message
    assert (error_message.is_ephemeral, error_message.payload["embeds"]) == (True, [])
    assert "3 successes" not in error_message.text
    card = (await table.ann.click_component(notice, notice.components[0])).message
    assert (card.is_ephemeral, card.title) == (True, "3 successes")
    assert "🎲" in card.text
    assert not any("🎲" in message.text for message in table.public_messages)


async def test_deferred_roll_is_displayed_when_placeholder_edit_fails(table):
    inject_faults(table, WEBHOOK_EDIT, status=404)
    with table.lock_database():
        await table.ann.run_command("dice", "2d6 # slow")
    await table.wait_for_public_message("slow")


async def test_undelivered_roll_consumes_neither_forward_nor_special_skill(table):
    discord, bo = table.discord, table.bo
    await bo.run_command("character new", "Melody", "TurboPulp", "Flair Great, Occult Good")
    discord.queue_dice(1, 1)
    strong_hit = (await bo.run_command("roll", "flair")).message
    await bo.click_component(strong_hit, strong_hit.components[0])
    assert "Forward taken" in strong_hit.text

    inject_faults(table, CALLBACK, CHANNEL_POST, status=404)
    await bo.nowait.run_command("roll", "occult")
    await discord.wait_until(lambda: table.rolls[-1]["void"])
    card = (await bo.run_command("roll", "occult")).message
    assert "Forward" in card.text
    assert "Use 1 of" in card.text


async def test_oversized_response_is_logged_and_reported_to_user(table):
    inject_faults(table, CALLBACK, status=413)
    assert "Sorry" in (await table.ann.run_command("character show")).message.text
    log = table.discord.drain_bot_log()
    assert "Failed in /character show" in log
    # Also proves that the patterns of assert_log_is_clean match the bot's log format.
    assert ERROR_LEVEL_PATTERN.search(log)
    assert "Traceback" in log
