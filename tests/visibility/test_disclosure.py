"""What should be visible stays visible."""

import pytest

from tests.visibility.support import (
    allow_everyone_to_view,
    create_private_channel,
    dump_channel,
    dump_message,
)


async def test_roll_revealed_in_a_gm_channel_can_be_revealed_to_the_table(guild, gm, bo):
    private_gm = gm.with_channel(create_private_channel(guild, "gm-only", gm))
    card = await private_gm.run_command("gt", "6d10 vs 5 # ambush", secret=True)
    await private_gm.click(card, "Reveal")
    assert "ambush" in await dump_channel(guild, private_gm.channel)
    assert "ambush" not in await bo.run_command("history")
    await gm.click(await gm.click(await gm.run_command("history"), "Sam"), "Reveal")
    assert "ambush" in await dump_channel(guild)
    assert "ambush" in await bo.run_command("history")


@pytest.mark.parametrize("is_public", [True, False])
async def test_rolls_of_a_deleted_channel_keep_their_visibility(guild, gm, gregory, bo, is_public):
    allow_everyone_to_view(guild)
    if is_public:
        channel = guild.handle.create_text_channel("tavern")
    else:
        channel = create_private_channel(guild, "cellar", gregory)
    await gregory.with_channel(channel).run_command("gt", "dex vs 5 # poison", dice=[9] * 6)
    guild.env.backend.delete_channel(channel.id)
    await guild.env.settle()
    assert ("poison" in await bo.run_command("history")) == is_public
    assert "poison" in await gregory.run_command("history")
    assert "Gregory" in await gregory.run_command("gt", "dex vs 5")
    assert ("poison" in await dump_message(await gm.run_command("session end"))) == is_public


async def test_sheet_change_is_announced_after_its_channel_is_deleted(guild, gregory):
    allow_everyone_to_view(guild)
    channel = guild.handle.create_text_channel("tavern")
    await gregory.with_channel(channel).run_command("gt", "dex vs 5", dice=[9] * 6)
    guild.env.backend.delete_channel(channel.id)
    await guild.env.settle()
    await gregory.run_command("gt", "dex vs 5", dice=[9] * 6)
    await gregory.submit_modal(await gregory.run_command("character edit"), "DEX 99")
    assert "Ann changed **Gregory**" in await dump_channel(guild)


async def test_character_stays_visible_while_its_owner_is_a_gm_and_after(gm, gregory, bo):
    for command in ("table gm add", "table gm remove"):
        await gm.run_command(command, gregory.handle)
        assert "DEX 65" in await gregory.run_command("gt", "dex vs 5")
        assert "Gregory" in await bo.run_command("session status")


async def test_history_shows_a_private_channels_rolls_to_its_members_anywhere(guild, ann, bo):
    channel = create_private_channel(guild, "cellar", ann, bo)
    await ann.with_channel(channel).run_command("gt", "6d10 vs 5 # poison")
    assert "poison" in await bo.run_command("history")
