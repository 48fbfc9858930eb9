"""NPC status is stored for each character at each table."""

from tests.support.samples import ONE_OFFER_DICE
from tests.visibility.support import dump_channel


async def create_mole(user):
    return await user.run_command("character new", "The Mole", "GT", "DEX 67; Notes: traitor")


async def test_npc_stays_hidden_when_its_owner_stops_being_a_gm(gm, ann, bo):
    await gm.run_command("table gm add", ann.handle)
    await create_mole(ann)
    await gm.run_command("table gm remove", ann.handle)
    assert "DEX 67" not in (await ann.run_command("gt", "dex vs 5")).first_message
    assert "Mole" not in await bo.run_command("session status")


async def test_npc_status_is_separate_at_each_table(guild, gm, ann, bo):
    second_channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(second_channel).run_command("table create", "Annex")
    await gm.with_channel(second_channel).run_command("table gm add", ann.handle)
    await create_mole(ann.with_channel(second_channel))
    await ann.click(await ann.run_command("character use", "The Mole"), "Play it here")
    assert "The Mole" in await bo.run_command("session status")
    assert "Mole" not in await bo.with_channel(second_channel).run_command("session status")


async def test_new_character_of_a_gm_is_an_npc_until_they_change_it(guild, gm, bo):
    sheet = await create_mole(gm)
    assert "It is an **NPC**" in sheet
    assert guild.list_public_messages() == []
    await gm.click(sheet, "Make it my player character")
    [notice] = guild.list_public_messages()
    assert "The Mole" in notice
    assert "traitor" not in notice
    assert "DEX 67" in await bo.run_command("session status")
    await gm.click(await gm.run_command("character show"), "Make it an NPC")
    assert "is now an NPC" in guild.list_public_messages()[-1]
    assert "Mole" not in await bo.run_command("session status")


async def test_player_cannot_make_an_npc(gm, gregory, bo):
    assert "Make it an NPC" not in (await gregory.run_command("character show")).labels
    await gm.run_command("table gm add", gregory.handle)
    sheet = await gregory.run_command("character show")
    await gm.run_command("table gm remove", gregory.handle)
    assert "Only a GM" in await gregory.click(sheet, "Make it an NPC")
    assert "Gregory" in await bo.run_command("session status")


async def test_recap_omits_sheet_changes_made_while_an_npc(guild, gm):
    await create_mole(gm)
    await gm.submit_modal(await gm.run_command("character edit"), "DEX 67, LYCANTHROPY 50")
    await gm.submit_modal(await gm.run_command("character edit"), "DEX 67")
    await gm.click(await gm.run_command("character show"), "Make it my player character")
    await gm.run_command("session end")
    assert "lycanthropy" not in (await dump_channel(guild)).lower()


async def test_sheet_created_by_a_roll_is_not_an_npc(gm, bo):
    card = await gm.run_command("gt", "dex 65 vs 5")
    assert not card.is_ephemeral
    assert "DEX 65" in card
    assert "DEX 65" in await bo.run_command("session status")


async def test_manager_can_give_up_the_gm_role_and_take_it_back(gm, ann):
    await ann.run_command("gt", "6d10 vs 5 # poison", secret=True)
    notice = await gm.run_command("table gm remove", gm.handle)
    assert not notice.is_ephemeral
    assert "no longer listed as a GM" in notice
    assert "poison" not in await gm.run_command("history")
    assert "Only a GM" in await gm.run_command("session end")
    assert "NPC" not in await create_mole(gm)
    notice = await gm.run_command("table gm add", gm.handle)
    assert not notice.is_ephemeral
    assert "is now a GM" in notice
    assert "poison" in await gm.run_command("history")


async def test_solo_manager_needs_no_extra_step(gm):
    await create_mole(gm)
    reply = await gm.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gm.click(reply, "Burn 1")
    assert "Burned 1" in reply.first_message
    recap = await gm.run_command("session end")
    assert not recap.is_ephemeral
    assert "The Mole" in recap
