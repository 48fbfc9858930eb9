"""`/character copy` and `/character retire`, and Conditions in GT."""

from bot.ui.components import Action
from tests.support.samples import TWO_OFFER_DICE


async def test_copies_are_numbered_and_have_nothing_spent(gm):
    await gm.run_command("character new", "Guard", "GT", "DEX 65; HP: 3/9")
    await gm.click(await gm.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE), "Burn 1")
    await gm.run_command("condition add", "Wounded", "dex")
    await gm.run_command("character copy", "Guard", "Guard", 2)
    assert "**Guard 3** and **Guard 4**" in await gm.run_command(
        "character copy", "Guard 2", "Guard", 2
    )
    sheet = await gm.run_command("character show", "Guard 2")
    assert ("**DEX 65**" in sheet, "HP 9/9" in sheet, "NPC" in sheet) == (True, True, True)
    assert "Wounded" not in sheet
    assert (await gm.run_command("character show")).title == "Guard"


async def test_too_many_copies_or_a_used_name_change_nothing(guild, gregory):
    before = await guild.dump_database()
    assert "limit is 20" in await gregory.run_command("character copy", "Gregory", "Clone", 21)
    assert "already" in await gregory.run_command("character copy", "Gregory", "gregory")
    assert await guild.dump_database() == before


async def test_retired_character_is_out_of_play_until_it_is_used(gm, gregory):
    await gregory.run_command("gt", "dex vs 5")
    await gregory.run_command("character retire", "Gregory")
    assert "Gregory" not in await gm.run_command("session status")
    assert await gm.autocomplete("gt", "character", "") == []
    assert "no character" in await gm.run_command("call", "dex vs 5", "Gregory")
    assert "retired" in await gregory.run_command("character list")
    assert (await gregory.run_command("play")).title == "Play"
    await gregory.run_command("character use", "Gregory")
    assert "Gregory" in await gm.run_command("session status")


async def test_wound_takes_dice_from_its_stats_until_it_is_cleared(gregory):
    await gregory.run_command("condition add", "Wounded", "dex")
    card = await gregory.run_command("gt", "dex -1d vs 5", dice=[9] * 6)
    assert (card.title, "6 dice − 1 Wounded − 1 = 4" in card) == ("4 successes", True)
    assert "5d10" in await gregory.run_command("odds", "dex vs 5")
    assert (await gregory.run_command("gt", "str vs 5", dice=[9] * 6)).title == "4 successes"
    assert "Wounded" in await gregory.run_command("session status")
    await gregory.run_command("condition clear", "wounded")
    assert (await gregory.run_command("gt", "dex vs 5", dice=[9] * 6)).title == "6 successes"


async def test_change_of_npc_status_keeps_a_character_retired(gm):
    sheet = await gm.run_command("character new", "Guard", "GT", "DEX 65")
    await gm.run_command("character retire", "Guard")
    [button] = [item for item in sheet.components if item["custom_id"].startswith(Action.SET_NPC)]
    await gm.click(sheet, button["label"])
    assert "retired" in await gm.run_command("character list")


async def test_copy_by_a_player_who_has_rolled_is_announced(guild, gregory):
    await gregory.run_command("gt", "dex vs 5")
    await gregory.run_command("character copy", "Gregory", "Clone")
    assert "a new sheet, **Clone**" in guild.list_public_messages()[-1]
