"""Counters, corrections, Again, the panel and calls act only on what the user controls."""

import pytest

from bot.ui.components import Action, make_custom_id
from tests.support.samples import TWO_OFFER_DICE


@pytest.fixture
async def co_gm(gm, bo):
    """The user Bo, listed as a GM."""
    await gm.run_command("table gm add", bo.handle)
    return bo


async def click_unlisted_button(user, action, subject_id, value=""):
    button = {"type": 2, "custom_id": make_custom_id(action, subject_id, value)}
    return await user.send_component_interaction(button)


async def get_character_id(guild, name):
    [(character_id,)] = await guild.run_query(f"SELECT id FROM characters WHERE name = '{name}'")
    return character_id


async def test_counter_with_two_owners_is_rejected(guild, gm, gregory):
    assert "only one" in await gm.run_command("counter", "hp 5", "Gregory", table=True)
    assert await guild.count_rows("counters") == 0


async def test_counter_name_shared_with_the_table_prompts_only_a_gm(gm, gregory):
    await gm.run_command("character new", "Guard", "GT", "DEX 40; Counters: Ammo 6")
    await gregory.run_command("counter", "ammo 6")
    await gm.run_command("counter", "ammo 40", table=True)
    assert "**Gregory**: Ammo 5" in await gregory.run_command("counter", "ammo -1")
    prompt = await gm.run_command("counter", "ammo -1")
    assert "**The table**: Ammo 39" in await gm.click(prompt, "The table")


async def test_table_counters_are_suggested_only_to_a_gm(gm, gregory):
    await gm.run_command("counter", "threat 40", table=True)
    assert "Threat -1" in str(await gm.autocomplete("counter", "change", ""))
    assert await gregory.autocomplete("counter", "change", "") == []


@pytest.mark.parametrize("owner", [{"table": True}, {"character": "Gregory"}])
async def test_former_gm_cannot_undo_their_change_to_a_counter(guild, gm, co_gm, gregory, owner):
    await co_gm.run_command("counter", "threat 40", **owner)
    await gm.run_command("table gm remove", co_gm.handle)
    assert "Only a GM" in await co_gm.run_command("undo")
    assert await guild.count_rows("counters") == 1


async def test_former_gm_cannot_correct_their_roll_for_a_player(gm, co_gm, gregory):
    await co_gm.run_command("gt", "dex vs 7", character="Gregory")
    await gm.run_command("table gm remove", co_gm.handle)
    assert "no GT or TurboPulp roll" in await co_gm.run_command("correct", "vs 2")


async def test_player_cannot_correct_a_roll_that_a_gm_made_for_them(gm, gregory):
    card = await gm.run_command("gt", "dex vs 7", character="Gregory", dice=TWO_OFFER_DICE)
    assert "Only a GM" in await gregory.run_command("correct", "vs 2", "Gregory")
    assert card.title == "1 success"


async def test_player_corrects_their_own_latest_roll_that_they_can_see(gm, gregory, melody):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gm.run_command("gt", "str vs 9", True, "Gregory")
    await melody.run_command("roll", "flair")
    await gregory.run_command("correct", "vs 5")
    assert card.title == "3 successes"


async def test_correction_does_not_give_a_players_dice_to_the_gms_character(gm, ann):
    await gm.run_command("gt", "dex 65 vs 5")
    card = await ann.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    await gm.click(await gm.run_command("correct", "vs 5"), "Ann")
    assert (card.title, "Ann" in card, "Sam" in card) == ("3 successes", True, False)


async def test_recent_rolls_omit_those_of_the_users_other_character(gregory):
    await gregory.run_command("gt", "dex vs 7")
    await gregory.run_command("character new", "Vera", "GT", "DEX 30")
    assert "DEX vs 7" not in (await gregory.run_command("play")).all_labels
    assert "DEX vs 7" in (await gregory.run_command("play", "Gregory")).all_labels


async def test_player_cannot_repeat_the_roll_of_an_npc(guild, gm, gregory):
    await gm.run_command("character new", "Mole", "GT", "DEX 30")
    await gm.run_command("gt", "dex vs 5")
    [(roll_id,)] = await guild.run_query("SELECT id FROM rolls")
    assert "can't be repeated" in await click_unlisted_button(gregory, Action.REPEAT_ROLL, roll_id)


async def test_again_does_not_copy_another_players_training(gregory, bo):
    await bo.run_command("character new", "Vera", "GT", "DEX 30; Skills: Juggling")
    card = await gregory.click(await gregory.run_command("gt", "dex juggling vs 5"), "Untrained")
    assert "untrained" in await gregory.click(card, "Again")
    repeated = await bo.click(card, "Again")
    assert ("Juggling" in repeated, "untrained" in repeated) == (True, False)


async def test_gms_panel_does_not_change_a_players_binding(guild, gm, gregory):
    await gregory.run_command("character new", "Vera", "GT", "DEX 30")
    panel = await click_unlisted_button(
        gm, Action.PLAY_AS, 0, await get_character_id(guild, "Gregory")
    )
    assert panel.title == "Gregory"
    assert (await gregory.run_command("character show")).title == "Vera"


async def test_gm_cannot_make_a_players_character_an_npc(guild, gm, gregory, bo):
    character_id = await get_character_id(guild, "Gregory")
    assert "Only its owner" in await click_unlisted_button(gm, Action.SET_NPC, character_id, 1)
    assert "Gregory" in await bo.run_command("session status")


async def test_player_cannot_answer_a_call_for_another(guild, gm, gregory, bo):
    call = await gm.run_command("call", "dex vs 5 x2", "Gregory")
    assert "for other people" in await bo.click(call, "Roll")
    first_step = await gregory.click(call, "Roll")
    assert "someone else's next step" in await bo.click(first_step, "Roll step 2")
    assert await guild.count_rows("rolls") == 1


async def test_typed_roll_of_an_npc_does_not_answer_for_its_owner(gm):
    await gm.run_command("character new", "Mole", "GT", "DEX 30")
    call = await gm.run_command("call", "dex vs 5", "me")
    await gm.run_command("gt", "dex vs 5")
    assert "Waiting for Sam" in call


async def test_gms_role_does_not_answer_a_call_for_the_player_that_they_roll_for(guild, gregory):
    role = guild.handle.create_role("Scouts")
    scout_gm = guild.add_member("Cy", can_manage_guild=True, roles=[role])
    call = (await guild.gm.run_command("call", "dex vs 5", role.mention)).first_message
    await scout_gm.run_command("gt", "dex vs 5", character="Gregory")
    assert "Waiting for Scouts" in call


async def test_call_completes_without_a_character_deleted_at_another_table(guild, gm, gregory, bo):
    second_channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(second_channel).run_command("table create", "Annex")
    await bo.run_command("character new", "Vi", "GT", "DEX 43")
    call = await gm.run_command("call", "dex vs 5", "Gregory, Vi")
    await bo.click(call, "Roll")
    owner = gregory.with_channel(second_channel)
    await owner.click(await owner.run_command("character delete", "Gregory"), "Delete")
    assert "Complete" in call
