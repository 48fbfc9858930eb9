"""A change is announced where its subject is public, and nowhere else."""

import pytest

from tests.visibility.support import create_private_channel, dump_channel, dump_message


@pytest.fixture
async def second_table_gm(guild, gm, ann):
    """The user Ann at a second table, where she is a GM."""
    second_channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(second_channel).run_command("table create", "Annex")
    await gm.with_channel(second_channel).run_command("table gm add", ann.handle)
    return ann.with_channel(second_channel)


async def test_condition_of_an_npc_is_not_announced(guild, gm):
    await gm.run_command("character new", "Mole", "GT", "DEX 67")
    await gm.run_command("gt", "dex vs 5")
    assert "Possessed" in await gm.run_command("condition add", "Possessed", "dex")
    assert "Possessed" not in await dump_channel(guild)


async def test_correction_is_announced_in_the_channel_of_its_roll(guild, gregory):
    private_channel = create_private_channel(guild, "private", gregory)
    await gregory.with_channel(private_channel).run_command("gt", "dex vs 7")
    assert (await gregory.run_command("correct", "vs 5")).is_ephemeral
    assert guild.list_public_messages() == []
    assert "Now DEX vs 5" in await dump_channel(guild, private_channel)


async def test_roll_corrected_after_its_character_became_an_npc_is_redacted(gm, bo):
    await gm.run_command("gt", "dex 65 vs 7")
    await gm.click(await gm.run_command("character show"), "Make it an NPC")
    await gm.submit_modal(await gm.run_command("character edit"), "DEX 65, AGI 68")
    await gm.run_command("correct", "agi vs 7")
    assert "AGI" in await gm.run_command("history")
    assert "AGI" not in await dump_message(await bo.run_command("history"))
    assert "AGI" not in await dump_message(await gm.run_command("session end"))


async def test_copying_an_npc_as_a_player_needs_confirmation(guild, ann, second_table_gm):
    await second_table_gm.run_command("character new", "Mole", "GT", "DEX 67")
    await ann.run_command("gt", "3d10 vs 5")
    prompt = await ann.run_command("character copy", "Mole", "Twin")
    assert "DEX 67" not in await dump_channel(guild)
    await ann.click(prompt, "Copy it")
    assert "DEX 67" in await dump_channel(guild)


async def test_npcs_counter_is_announced_where_it_is_a_player_character(
    guild, gregory, second_table_gm
):
    await gregory.run_command("gt", "dex vs 5")
    await second_table_gm.click(
        await second_table_gm.run_command("character use", "Gregory"), "Make it an NPC"
    )
    await second_table_gm.run_command("counter", "ammo 30")
    assert "Ammo 30" in guild.list_public_messages()[-1]
    await second_table_gm.click(await second_table_gm.run_command("undo"), "Gregory")
    assert "took back" in guild.list_public_messages()[-1]
    assert "Ammo" not in await dump_channel(guild, second_table_gm.channel)


async def test_panel_does_not_default_to_another_tables_npc(ann, second_table_gm):
    await second_table_gm.run_command("character new", "Mole", "GT", "DEX 67")
    assert (await ann.run_command("play")).title == "Play"
    assert (await second_table_gm.run_command("play")).title == "Mole (NPC)"


async def test_stat_named_after_its_character_became_an_npc_is_redacted(gm, bo):
    await gm.run_command("gt", "dex 65 vs 7")
    card = await gm.run_command("gt", "5d10 vs 7", dice=(8, 6, 5, 3, 2))
    form = await gm.click(card, "Name a stat")
    await gm.click(await gm.run_command("character show"), "Make it an NPC")
    await gm.run_command("gt", "dex vs 7")
    await gm.submit_modal(form, "SANITY", "57")
    assert "SANITY" in await gm.run_command("history")
    assert "SANITY" not in await dump_message(await bo.run_command("history"))


async def test_gms_secret_roll_for_a_player_adds_no_stat_to_their_sheet(guild, gm, gregory):
    await gregory.run_command("gt", "dex vs 5")
    options = {"secret": True, "character": "Gregory", "dice": (8, 6, 5)}
    card = await gm.run_command("gt", "3d10 vs 7", **options)
    reply = await gm.submit_modal(await gm.click(card, "Name a stat"), "SANITY", "35")
    assert "SANITY" not in await dump_channel(guild)
    assert "SANITY" not in await gregory.run_command("character show")
    assert "`/character edit`" in reply
