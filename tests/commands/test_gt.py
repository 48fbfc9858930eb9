import time

import discord
import pytest

from bot.interactions.permissions import INVITE_PERMISSIONS
from bot.ui.components import format_keycap
from tests.support.samples import ONE_OFFER_DICE, TWO_OFFER_DICE


async def test_full_session(guild, gm, ann, bo):
    modal = await ann.run_command("character new", "Gregory", "GT")
    assert "PSY" in modal.modal_inputs[0]["value"]
    creation_reply = await ann.submit_modal(
        modal, "STR 47\nDEX 65\nAGI", "Glock 19 (specialist), Running"
    )
    assert creation_reply.is_ephemeral
    assert "**DEX 65**" in creation_reply
    assert "3 slots" in creation_reply

    card = await ann.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    assert (card.title, card.is_ephemeral, card.reactions) == (
        "3 successes",
        False,
        [format_keycap(1)],
    )
    assert "🎲 ~~[9]~~ **[8]** **[5]** **[3]** 2 1\nThe 1 cancels the 9." in card

    await guild.restart_bot()
    await bo.add_reaction(card, 1)
    assert card.title == "3 successes"
    for _ in range(2):
        await ann.add_reaction(card, 1)
        assert card.title == "4 successes"
        assert "DEX 64" in card

    second_card = await ann.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    await ann.add_reaction(second_card, 1)
    assert second_card.title == "2 successes"
    assert "DEX 63" in second_card

    error_reply = await ann.run_command("session end")
    assert error_reply.is_ephemeral
    assert "/table gm add" in error_reply
    recap = await gm.run_command("session end")
    assert not recap.is_ephemeral
    assert "**Gregory**: 2 rolls" in recap
    assert "2 burned, refilled to DEX 65" in recap

    await ann.add_reaction(second_card, 2)
    assert second_card.title == "2 successes"
    assert "session has ended" in second_card
    assert "**DEX 65** " in await ann.run_command("character show")


@pytest.mark.parametrize(
    ("skill", "expected_text"),
    [
        ("glock 19", "**DEX + Glock 19** vs 3 (5 − 2 specialist)"),
        ("running", "**DEX + Running** vs 5\n"),
        ("swimming", "vs 7 (5 + 2 novice)"),
        ("untrained", "vs 9 (5 + 4 untrained)"),
    ],
)
async def test_card_shows_the_difficulty_calculation(gregory, skill, expected_text):
    assert expected_text in await gregory.run_command("gt", f"dex {skill} vs 5")


async def test_card_explains_a_clamped_difficulty_and_excess_botches(gregory):
    card = await gregory.run_command("gt", "dex untrained vs 9", dice=(1, 1, 10, 2, 2, 2))
    assert card.title == "Failure"
    assert "vs 10 (9 + 4 untrained, held at 10)" in card
    assert "Extra 1s carry no penalty" in card


async def test_unknown_skill_gets_an_ephemeral_prompt(guild, gregory):
    prompt = await gregory.run_command("gt", "dex glok 19 vs 5")
    assert prompt.is_ephemeral
    assert await guild.count_rows("rolls") == 0
    card = await gregory.click(prompt, "Glock 19")
    assert not card.is_ephemeral
    assert "**DEX + Glock 19** vs 3" in card
    assert prompt.labels == []


async def test_prompt_fits_with_maximum_length_names(gregory):
    assert (await gregory.run_command("gt", f"dexterity{'x' * 200} 65 vs 5")).is_ephemeral
    assert "Untrained (+4)" in (await gregory.run_command("gt", f"dex {'y' * 60} vs 5")).labels


async def test_missing_difficulty_prompts_and_a_second_click_does_not_roll(guild, gregory):
    prompt = await gregory.run_command("gt", "dex")
    difficulty_button = prompt.components[6]
    assert (await gregory.click(prompt, "7", dice=TWO_OFFER_DICE)).title == "1 success"
    assert "has been answered" in await gregory.send_component_interaction(difficulty_button)
    assert await guild.count_rows("rolls") == 1


async def test_later_offer_costs_only_the_difference(gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    assert card.reactions == [format_keycap(1), format_keycap(2)]
    assert "Burn 3 → **3 successes**" in card
    await gregory.add_reaction(card, 1)
    assert "Burn 2 more → **3 successes**" in card
    await gregory.add_reaction(card, 2)
    await gregory.add_reaction(card, 1)
    assert card.title == "3 successes"
    assert "DEX 62" in card


async def test_points_burned_on_one_card_are_unavailable_on_another(gregory):
    cards = [await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE) for _ in range(2)]
    for card in cards:
        await gregory.add_reaction(card, 2)
    assert [card.title for card in cards] == ["3 successes", "1 success"]
    assert "needs 3 points, and DEX has 2 left" in cards[1]


async def test_user_without_a_sheet_rolls_and_names_a_stat_to_burn(guild, ann):
    card = await ann.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    assert card.title == "1 success"
    error_reply = await ann.submit_modal(await ann.click(card, "Name a stat"), "dex", "75")
    assert error_reply.is_ephemeral
    assert await guild.count_rows("characters") == 0
    retry_modal = await ann.click(error_reply, "Which stat")
    assert [field["value"] for field in retry_modal.modal_inputs] == ["dex", "75"]
    await ann.submit_modal(retry_modal, "dex", "65")
    assert card.reactions == [format_keycap(1), format_keycap(2)]
    await ann.add_reaction(card, 1)
    assert card.title == "2 successes"
    assert "DEX 64" in await ann.run_command("character show", "Ann")


async def test_roller_selects_among_matching_stats(ann):
    await ann.run_command("character new", "Gregory", "GT", "DEX 65, STR 61")
    card = await ann.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    await ann.click(card, "It was STR")
    assert card.reactions == [format_keycap(1)]
    await ann.add_reaction(card, 1)
    assert "STR 60" in card


async def test_burn_charges_the_rolling_character_after_rebinding(gregory):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.run_command("character new", "Ivy", "GT", "DEX 69")
    await gregory.add_reaction(card, 1)
    assert "DEX 64" in await gregory.run_command("character show", "Gregory")
    assert "DEX 69" in await gregory.run_command("character show")


async def test_editing_a_stat_does_not_refund_burns(gregory):
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE), 2)
    edit_reply = await gregory.submit_modal(
        await gregory.run_command("character edit"), "Dexterity 66"
    )
    assert "**DEX 63** (3 burned)" in edit_reply.first_message


async def test_deleted_character_cannot_burn(gregory):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.click(await gregory.run_command("character delete", "Gregory"), "Delete")
    await gregory.run_command("character new", "Gregory", "GT", "DEX 65")
    await gregory.add_reaction(card, 1)
    assert card.title == "3 successes"
    assert "has been deleted" in card


@pytest.mark.parametrize(
    ("emoji", "burst", "expected_title"),
    [
        (format_keycap(1), True, "4 successes"),
        ("👍", False, "3 successes"),
        ("1\u20e3", False, "4 successes"),
    ],
)
async def test_only_a_keycap_burns_including_a_super_reaction(
    guild, gregory, emoji, burst, expected_title
):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    user = {"id": str(gregory.id), "username": "Ann", "discriminator": "0", "avatar": None}
    event = {
        "user_id": user["id"], "channel_id": str(guild.channel.id),
        "guild_id": str(guild.handle.id),
        "message_id": str(card.message.id), "emoji": {"id": None, "name": emoji}, "burst": burst,
        "type": int(burst), "member": {"user": user, "roles": [], "flags": 0},
    }  # fmt: skip
    guild.env.backend.emit("MESSAGE_REACTION_ADD", event)
    await guild.env.settle()
    assert card.title == expected_title


async def test_removing_a_reaction_does_not_refund(gregory):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await gregory.handle.unreact(card.message, format_keycap(1))
    assert "DEX 64" in await gregory.run_command("character show")


@pytest.mark.parametrize(
    "missing_permission", ["add_reactions", "read_message_history", "view_channel", "embed_links"]
)
async def test_missing_permission_falls_back_to_buttons(guild, gregory, bo, missing_permission):
    guild.set_bot_permissions(
        discord.Permissions(INVITE_PERMISSIONS.value, **{missing_permission: False})
    )
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    assert card.labels == ["Burn 1 → 2 successes", "Burn 3 → 3 successes"]
    assert (await bo.click(card, "Burn 1 → 2 successes")).is_ephemeral
    await gregory.click(card, "Burn 1 → 2 successes")
    assert card.title == "2 successes"
    assert card.labels == ["Burn 2 more → 3 successes"]
    assert missing_permission.replace("_", " ").title() in await gregory.run_command("help")


async def test_forbidden_reaction_falls_back_to_buttons(guild, gregory):
    guild.env.inject_error("PUT", "*/reactions/*", status=403, code=90001)
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.click(card, "Burn 1 → 4 successes")
    assert card.title == "4 successes"


async def test_burn_on_an_old_card_posts_a_notice(guild, gregory, monkeypatch):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await guild.restart_bot()
    future_time = time.time() + 2 * 24 * 3600
    await guild.env.advance_time(2 * 24 * 3600)
    monkeypatch.setattr(time, "time", lambda: future_time)
    await gregory.add_reaction(card, 1)
    assert card.title == "4 successes"
    assert "burned 1 DEX: now 4 successes" in guild.list_public_messages()[-1]


async def test_roll_and_burn_use_the_minimum_requests(guild, gregory):
    request_count = len(guild.env.http_requests)
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE), 1)
    methods = [request.method for request in guild.env.http_requests[request_count:]]
    assert methods == ["POST", "PUT", "PUT", "PATCH"]


async def test_settings_change_does_not_affect_existing_rolls(gm, gregory):
    earlier_card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gm.run_command("table settings", literal_failures=True, buttons=True, skill_slots=2)
    later_card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    assert later_card.title == "Failure"
    assert "5 dice failed and 1 succeeded" in later_card
    assert later_card.labels == ["Burn 3 → 3 successes"]
    await gregory.add_reaction(earlier_card, 1)
    assert earlier_card.title == "2 successes"
    assert "this table allows 2" in await gregory.run_command("character show")


@pytest.mark.parametrize(
    ("roll_text", "expected_error"),
    [
        ("9999999d10 vs 5", "50 dice"),
        ("6d10 vs 11", "11"),
        ("6d6 vs 5", "6d6"),
        ("dex 70 vs 5", "/character edit"),
        ("%%", "%%"),
        ("x" * 301, "300"),
    ],
)
async def test_invalid_roll_gets_an_ephemeral_error_and_stores_nothing(
    guild, gregory, roll_text, expected_error
):
    error_reply = await gregory.run_command("gt", roll_text)
    assert error_reply.is_ephemeral
    assert expected_error in error_reply
    assert await guild.count_rows("rolls") == 0


async def test_first_autocomplete_choice_is_the_input(gregory):
    first_choice, *_ = await gregory.autocomplete("gt", "pool", "dex glock vs 5")
    assert first_choice["value"] == "dex glock vs 5"
    assert "6d10 vs 3" in first_choice["name"]
    values = [choice["value"] for choice in await gregory.autocomplete("gt", "pool", "dex gl")]
    assert values[:2] == ["dex gl", "dex Glock 19"]
    assert await gregory.autocomplete("gt", "pool", "dex vs 5 # " + "long " * 30) == []
    assert "vs 3" in await gregory.run_command("gt", first_choice["name"])


async def test_button_whose_price_rose_by_one_point_burns_nothing(gregory):
    card = (await gregory.run_command("gt", "dex vs 7", True, dice=TWO_OFFER_DICE)).first_message
    await gregory.click(card, "Burn 1")
    outdated_button = card.components[0]
    await gregory.run_command("undo")
    assert "now costs 3 points" in await gregory.send_component_interaction(outdated_button)
    assert card.title == "1 success"
