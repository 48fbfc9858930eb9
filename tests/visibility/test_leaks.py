"""Each test hides one kind of fact, and checks that those entitled to it still get it."""

import json

import pytest

from tests.support.samples import MISS_DICE, ONE_OFFER_DICE, STRONG_HIT_DICE
from tests.visibility.support import (
    create_obfuscated_channel,
    create_private_channel,
    dump_channel,
    dump_message,
)


async def create_mole(user):
    return await user.run_command("character new", "The Mole", "GT", "DEX 67, STR 61, WIS 48")


async def test_bare_dice_of_a_gm_are_not_an_npcs(guild, gm):
    await create_mole(gm)
    card = await gm.run_command("gt", "4d10 vs 6", dice=(9, 5, 5, 2))
    assert "Sam" in card
    await gm.run_command("session end")
    text = await dump_channel(guild)
    assert "Mole" not in text
    assert "WIS" not in text


@pytest.mark.parametrize("pool", ["dex vs 3", "6d10 vs 3"])
async def test_public_npc_roll_shows_no_sheet_value(guild, gm, bo, pool):
    await create_mole(gm)
    reply = await gm.run_command("gt", pool, character="The Mole", dice=ONE_OFFER_DICE)
    card, offers = reply.messages
    assert (card.is_ephemeral, offers.is_ephemeral) == (False, True)
    assert "The Mole" in card
    assert (card.labels, card.reactions) == ([], [])
    texts, title_before = [card.text], card.title
    if pool.startswith("6d10"):
        offers = await gm.click(offers, "It was DEX")
    assert "DEX 67" in offers
    await gm.click(offers, "Burn 1")
    assert card.title != title_before
    history = await bo.run_command("history")
    texts += [history.text, (await bo.click(history, "The Mole")).text]
    texts.append((await bo.run_command("session status")).text)
    recap = await gm.run_command("session end")
    assert "The Mole" in recap
    text = "\n".join([*texts, await dump_channel(guild)])
    assert [word for word in ("DEX", "STR", "left to burn") if word in text] == []


@pytest.mark.parametrize("owner_name", ["gm", "ann"])
async def test_only_the_used_trait_is_shown(guild, bo, owner_name):
    owner = getattr(guild, owner_name)
    sheet = "Flair Great; Traits: Pit fighter, Vampire"
    await owner.run_command("character new", "Count", "TurboPulp", sheet)
    reply = await owner.run_command("roll", "flair", dice=MISS_DICE)
    card = reply.first_message
    assert "Vampire" not in await dump_message(card)
    assert "Vampire" not in await dump_message(await bo.click(await bo.run_command("history"), ""))
    menu = reply if reply.is_ephemeral else await owner.click(card, "Use a Trait")
    assert menu.is_ephemeral
    assert "Vampire" in menu.labels
    await owner.click(menu, "Pit fighter")
    assert "Pit fighter" in card
    assert "Vampire" not in await bo.run_command("session status")
    await guild.gm.run_command("session end")
    assert "Vampire" not in await dump_channel(guild)


async def test_recap_omits_a_secret_burn(guild, gm, gregory):
    reply = await gregory.run_command("gt", "dex vs 3 # poison", secret=True, dice=ONE_OFFER_DICE)
    await gregory.click(reply.first_message, "Burn 1")
    assert "DEX 64" in await gregory.run_command("character show")
    recap = await gm.run_command("session end")
    assert "1 in private" in recap
    text = (await dump_channel(guild)).lower()
    assert "rolled in secret" in text
    assert [word for word in ("dex", "burn", "poison", "success") if word in text] == []


async def test_secret_roll_for_a_player_keeps_their_forward(gm, melody):
    await melody.click(await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1")
    await gm.run_command("roll", "daring", secret=True, character="Melody")
    assert "+1 Forward" in await melody.run_command("character show")
    assert "Forward" in await melody.run_command("roll", "flair", dice=MISS_DICE)


async def test_secret_roll_for_a_player_keeps_their_trait_offer(gm, melody):
    card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    await gm.run_command("roll", "daring", secret=True, character="Melody")
    await melody.click(await melody.click(card, "Use a Trait"), "Pit fighter")
    assert "Pit fighter" in card


async def test_secret_burn_for_a_player_warns_the_gm_and_is_not_exported(gm, gregory):
    card = await gm.run_command("gt", "dex vs 3", True, "Gregory", dice=ONE_OFFER_DICE)
    assert "will show on Gregory's sheet" in card
    await gm.click(card, "Burn 1")
    assert "DEX 64" in await gregory.run_command("character show")
    for user, expected_count in [(gregory, 0), (gm, 1)]:
        export = json.loads(await (await user.run_command("privacy export")).read_attachment())
        assert (len(export["rolls"]), len(export["ledger"])) == (expected_count, expected_count)


async def test_npc_stays_out_of_a_table_where_its_owner_is_a_player(guild, gm, ann, bo):
    second_channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(second_channel).run_command("table create", "Annex")
    await gm.with_channel(second_channel).run_command("table gm add", ann.handle)
    await create_mole(ann.with_channel(second_channel))
    assert "Ann" in await ann.run_command("gt", "dex 55 vs 5")
    prompt = await ann.run_command("gt", "dex vs 5", character="The Mole")
    assert prompt.is_ephemeral
    assert "is an NPC" in prompt
    for user in (bo, gm):
        assert "Mole" not in await user.run_command("session status")
    assert "Mole" not in await dump_channel(guild)


async def test_npc_of_a_gm_by_role_is_hidden(guild, gm, bo):
    role = guild.handle.create_role("Narrators")
    await gm.run_command("table gm add", role)
    await create_mole(guild.add_member("Dee", roles=[role]))
    assert "The Mole" in await gm.run_command("session status")
    assert "Mole" not in await bo.run_command("session status")
    assert await bo.autocomplete("history", "character", "") == []
    assert await bo.autocomplete("call", "who", "") == []


async def test_channels_that_the_bot_cannot_view_are_separate_audiences(guild, gm, ann, bo):
    first = await create_obfuscated_channel(guild, "first", gm, ann)
    second = await create_obfuscated_channel(guild, "second", gm, bo)
    await ann.with_channel(first).run_command("gt", "6d10 vs 5 # poison")
    await bo.with_channel(second).run_command("gt", "6d10 vs 5 # ambush")
    assert "poison" not in await bo.with_channel(second).run_command("history")
    recap = await dump_message(await gm.with_channel(second).run_command("session end"))
    assert "ambush" in recap
    assert "poison" not in recap


async def test_known_channels_with_equal_overwrites_are_one_audience(guild, gm, ann):
    first, second = (create_private_channel(guild, name, gm, ann) for name in ("first", "second"))
    await ann.with_channel(first).run_command("gt", "6d10 vs 5 # poison")
    assert "poison" in await dump_message(await gm.with_channel(second).run_command("session end"))


async def test_export_omits_a_call_to_everyone_in_a_private_channel(guild, gm, melody):
    await melody.run_command("roll", "flair")
    for channel in (guild.channel, create_private_channel(guild, "gm-only", gm)):
        await gm.with_channel(channel).run_command("call", "daring")
    export = json.loads(await (await melody.run_command("privacy export")).read_attachment())
    assert [call["name"] for call in export["called_in"]] == ["Bo"]


@pytest.mark.parametrize("is_secret", [True, False], ids=["secret", "private channel"])
async def test_hidden_roll_does_not_add_a_character_to_its_owners_status(guild, gm, bo, is_secret):
    for name in ("Ivy", "Vera"):
        await bo.run_command("character new", name, "GT", "DEX 65")
    await gm.run_command("session end")
    channel = guild.channel if is_secret else create_private_channel(guild, "private", gm)
    await gm.with_channel(channel).run_command("gt", "dex vs 5", is_secret, "Ivy")
    assert "Ivy" in await gm.run_command("session status")
    assert "Ivy" not in await bo.run_command("session status")
    await bo.run_command("counter", "luck 3", "Ivy")
    assert "Ivy" in await bo.run_command("session status")


async def test_secret_roll_for_a_player_does_not_apply_their_forward(gm, melody):
    await melody.click(await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1")
    assert "Forward" not in await gm.run_command("roll", "daring", True, "Melody", dice=MISS_DICE)


async def test_late_burn_on_a_secret_roll_posts_no_notice(guild, gregory, monkeypatch):
    monkeypatch.setattr("bot.services.gt._LATE_BURN_SECONDS", -1)
    card = (await gregory.run_command("gt", "dex vs 3", True, dice=ONE_OFFER_DICE)).first_message
    await gregory.click(card, "Burn 1")
    assert card.title == "4 successes"
    assert "success" not in await dump_channel(guild)


async def test_notices_of_an_npcs_late_burn_undo_and_void_name_no_stat(guild, gm, monkeypatch):
    monkeypatch.setattr("bot.services.gt._LATE_BURN_SECONDS", -1)
    await create_mole(gm)
    await gm.click(await gm.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), "Burn 1")
    for is_void in (False, True):
        await gm.click(await gm.run_command("undo", void=is_void), "The Mole")
    text = await dump_channel(guild)
    assert [word for word in ("has since", "took back", "voided") if word not in text] == []
    assert "DEX" not in text


async def test_group_card_is_redacted_once_its_character_is_an_npc(gm):
    card = await gm.run_command("gt", "dex 65 vs 7 x2", dice=(9, 6, 2, 2, 2, 2) * 2)
    await gm.click(await gm.click(card, "Roll 2"), "Burn 1")
    assert "DEX" in card
    await gm.click(await gm.run_command("character show"), "Make it an NPC")
    await gm.run_command("session scene")
    assert "DEX" not in await dump_message(card)
