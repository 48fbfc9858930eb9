import discord
import pytest

from tests.support.samples import ONE_OFFER_DICE


@pytest.fixture
async def second_channel(guild, gm):
    """A second channel, with a table of its own."""
    channel = guild.handle.create_text_channel("annex")
    await gm.with_channel(channel).run_command("table create", "Annex")
    return channel


async def test_tables_have_separate_bindings_burns_and_sessions(gm, gregory, second_channel):
    second_table_user = gregory.with_channel(second_channel)
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), 1)
    second_table_card = await second_table_user.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    assert "DEX 65" in second_table_card
    await gm.with_channel(second_channel).run_command("session end")
    assert "DEX 64" in await gregory.run_command("character show")
    await second_table_user.run_command("character new", "Ivy", "GT", "DEX 31")
    assert "Ivy" in await second_table_user.run_command("gt", "dex vs 5")
    assert "Gregory" in await gregory.run_command("gt", "dex vs 5")


async def test_settings_are_per_table(gm, gregory, second_channel):
    await gm.with_channel(second_channel).run_command("table settings", buttons=True)
    assert (
        await gregory.with_channel(second_channel).run_command(
            "gt", "dex vs 3", dice=ONE_OFFER_DICE
        )
    ).labels
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    assert (card.labels, len(card.reactions)) == ([], 1)


@pytest.mark.parametrize("channel_type", ["thread", "forum post", "voice chat"])
async def test_table_includes_threads_forum_posts_and_voice_channels(
    guild, gm, gregory, second_channel, channel_type
):
    if channel_type == "thread":
        channel = guild.create_thread(second_channel)
    else:
        create_channel = guild.handle.create_voice_channel
        parent = (
            create_channel if channel_type == "voice chat" else guild.handle.create_forum_channel
        )("more")
        await gm.run_command("table channel add", "annex", parent)
        channel = parent if channel_type == "voice chat" else guild.create_thread(parent)
    card = await gregory.with_channel(channel).run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    assert card.title == "4 successes"
    assert "DEX 64" in await gregory.with_channel(second_channel).run_command("character show")
    assert "DEX 65" in await gregory.run_command("character show")


async def test_category_can_be_added_and_removed(guild, gm, ann, second_channel):
    category = guild.handle.create_category("Campaign")
    child_channel = guild.handle.create_text_channel("scenes", category=category)
    await gm.run_command("table channel add", "Annex", category)
    assert (
        await ann.with_channel(guild.create_thread(child_channel)).run_command("table show")
    ).title == "Annex"
    assert "follows its category" in await gm.with_channel(child_channel).run_command(
        "table channel remove"
    )
    await gm.run_command("table channel remove", category)
    assert (await ann.with_channel(child_channel).run_command("table show")).title == "Main table"


async def test_user_or_role_can_be_gm_of_one_table(guild, gm, ann, second_channel):
    role = guild.handle.create_role("Storytellers")
    cy = guild.add_member("Cy", roles=[role])
    for target, user in ((ann.handle, ann), (role, cy)):
        await gm.with_channel(second_channel).run_command("table gm add", target)
        assert not (
            await user.with_channel(second_channel).run_command("session scene")
        ).is_ephemeral
        assert (await user.run_command("session scene")).is_ephemeral
        await gm.with_channel(second_channel).run_command("table gm remove", target)
        assert (await user.with_channel(second_channel).run_command("session scene")).is_ephemeral
    assert guild.list_pings() == []


async def test_moving_a_channel_requires_gm_of_both_tables(guild, gm, ann, bo, second_channel):
    await gm.run_command("table gm add", ann.handle)
    await gm.with_channel(second_channel).run_command("table gm add", bo.handle)
    assert "Only a GM" in await ann.with_channel(second_channel).run_command("table create", "Mine")
    assert "Only a GM" in await ann.run_command("table channel add", "main", second_channel)
    assert "Only a GM" in await bo.run_command("table channel add", "Annex")
    assert "Only a GM" in await bo.with_channel(second_channel).run_command("table create", "Mine")
    unassigned_channel = guild.handle.create_text_channel("spare")
    await ann.with_channel(unassigned_channel).run_command("table create", "Mine")
    assert ann.mention in await bo.with_channel(unassigned_channel).run_command("table show")
    assert "already" in await ann.run_command("table create", "mine")


async def test_main_table_name_is_reserved_in_a_new_guild(gm):
    assert "already" in await gm.run_command("table create", "main table")


async def test_creating_a_table_over_an_active_session_prompts_first(guild, gm, gregory):
    await gregory.run_command("gt", "dex vs 5")
    prompt = await gm.run_command("table create", "Tuesdays")
    assert await guild.count_rows("tables") == 1
    assert "is now the table" in await gm.click(prompt, "Create")


async def test_revealed_roll_takes_the_visibility_of_the_reveal_channel(guild, gm, bo):
    overwrites = {bo.handle: discord.PermissionOverwrite(view_channel=False)}
    private_channel = guild.handle.create_text_channel("back-room", overwrites=overwrites)
    await gm.with_channel(private_channel).run_command("gt", "6d10 vs 5 # ambush", secret=True)
    await gm.click(await gm.click(await gm.run_command("history"), "Sam"), "Reveal")
    assert "ambush" in await bo.run_command("history")


async def test_deleting_a_table_prompts_and_keeps_its_characters(
    guild, gm, gregory, second_channel
):
    await gregory.with_channel(second_channel).run_command("gt", "dex vs 5")
    prompt = await gm.with_channel(second_channel).run_command("table delete")
    assert await guild.count_rows("tables") == 2
    await gm.click(prompt, "Delete")
    assert await guild.count_rows("tables") == 1
    assert "Gregory" in await gregory.with_channel(second_channel).run_command("gt", "dex vs 5")
    assert "can't be deleted" in await gm.run_command("table delete")


async def test_private_channel_rolls_are_hidden_from_non_members(guild, gm, gregory, bo):
    overwrites = {bo.handle: discord.PermissionOverwrite(view_channel=False)}
    private_channel = guild.handle.create_text_channel("back-room", overwrites=overwrites)
    for channel in (private_channel, guild.create_thread(guild.channel, type=12)):
        if channel is not private_channel:
            guild.env.backend.add_thread_member(channel.id, gregory.id)
        await gregory.with_channel(channel).run_command("gt", "dex vs 5 # poison the well")
    assert "poison" not in await bo.run_command("history")
    assert (await gregory.run_command("history")).text.count("poison") == 2
    recap = await gm.run_command("session end")
    assert "Gregory" not in recap  # the channel is not told that these rolls exist
    assert not recap.message.attachments


async def test_dm_uses_a_personal_table(gregory):
    user_in_dm = gregory.with_dm_channel()
    assert "None yet" in await user_in_dm.run_command("character list")
    await user_in_dm.run_command("character new", "Solo", "GT", "DEX 65")
    card = await user_in_dm.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await user_in_dm.click(card, "Burn 1 → 4 successes")
    assert "DEX 64" in card
    assert "refilled to DEX 65" in await user_in_dm.run_command("session end")
    assert "personal table" in await user_in_dm.run_command("table create", "Mine")


async def test_manager_who_is_not_a_gm_cannot_appoint_another_user(gm, ann):
    await gm.run_command("table gm remove", gm.handle)
    assert "Only a GM" in await gm.run_command("table gm add", ann.handle)


async def test_action_at_another_table_does_not_redraw_the_panel(gregory, second_channel):
    panel = await gregory.run_command("play")
    second_table_user = gregory.with_channel(second_channel)
    card = await second_table_user.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await second_table_user.add_reaction(card, 1)
    assert ("DEX 64" in card, "DEX 65" in panel.labels) == (True, True)
