"""Playing by taps: the welcome, the panel, Again, and remembered suggestions."""

import re

import discord
import pytest
from simcord.backend import serializers

from bot.interactions.dice_emojis import sync_dice_emojis
from bot.ui.dice import ALL_DICE
from bot.ui.help import TOPICS
from tests.support.samples import STRONG_HIT_DICE, TWO_OFFER_DICE


async def dispatch_join(guild):
    backend = guild.env.backend
    payload = serializers.guild_create_payload(backend, backend.get_guild(guild.handle.id))
    backend.emit("GUILD_CREATE", {k: v for k, v in payload.items() if k != "unavailable"})
    await guild.env.settle()


async def test_welcome_is_posted_once(guild):
    await guild.set_everyone_permissions(view_channel=True, send_messages=True)
    await dispatch_join(guild)
    await guild.restart_bot()
    await dispatch_join(guild)
    assert [message.labels for message in guild.list_public_messages()] == [["Play"]]


async def test_no_welcome_where_the_bot_may_not_post(guild):
    guild.set_bot_permissions(discord.Permissions.none())
    await guild.set_everyone_permissions(view_channel=True)
    await dispatch_join(guild)
    assert guild.list_public_messages() == []


async def test_newcomers_reach_the_recap_by_taps_and_forms(guild, gm, ann, bo):
    await guild.set_everyone_permissions(view_channel=True, send_messages=True)
    await dispatch_join(guild)
    [welcome] = guild.list_public_messages()
    reply = await bo.submit_modal(
        await bo.click(await bo.click(welcome, "Play"), "New Turbo"), "Mel"
    )
    for label in ("Poor", "Flair", "Daring", "Ferocity"):
        reply = await bo.click(reply, label)
    assert "**Flair** 6" in await bo.click(reply, "Flair 6")
    form = await ann.click(await ann.click(welcome, "Play"), "New GT")
    panel = await ann.submit_modal(form, "Vi", "DEX 65", "", "")
    assert "**DEX** vs 7" in await ann.click(await ann.click(panel, "DEX 65"), "7")
    assert "**DEX** vs 7" in await ann.click(panel, "DEX vs 7")
    panel = await gm.click(welcome, "Play")
    recap = await gm.click(await gm.click(panel, "End session"), "End the session")
    assert ("Mel" in recap, "Vi" in recap, recap.is_ephemeral) == (True, True, False)


async def test_new_gt_form_keeps_its_input_after_an_error(gregory):
    menu = await gregory.run_command("play")
    values = ["Gregory", "DEX 6.5", "Axe", "Tall"]
    form = await gregory.click(menu, "New GT")
    for field_index, corrected_value, error_text in [(0, "Vi", "already"), (1, "DEX 65", "6.5")]:
        reply = await gregory.submit_modal(form, *values)
        assert error_text in reply
        form = await gregory.click(reply, "A new GT character")
        assert [field["value"] for field in form.modal_inputs] == values
        values[field_index] = corrected_value
    assert (await gregory.submit_modal(form, *values)).title == "Vi"


async def test_new_character_builds_on_a_rolled_sheet_and_replaces_the_panel(ann):
    await ann.run_command("gt", "dex 65 vs 5")
    question = await ann.click(await ann.run_command("play"), "New GT")
    form = await ann.click(question, "Build on it")
    assert "DEX 65" in form.modal_inputs[1]["value"]
    assert (await ann.submit_modal(form, "Vi", "DEX 65", "", "")).title == "Vi"
    panel = await ann.run_command("play")
    await ann.submit_modal(await ann.click(panel, "New GT"), "Jo", "STR 47", "", "")
    assert panel.title == "Jo"


async def test_just_roll_needs_no_character(ann):
    panel = await ann.run_command("play")
    await ann.click(panel, "Just roll TurboPulp")
    assert "**Flair** 6" in await ann.click(await ann.click(panel, "Flair"), "Great")
    assert (panel.title, "Flair 6" in panel.labels) == ("Ann", True)


async def test_panel_is_redrawn_after_an_action_and_works_after_a_restart(guild, melody):
    panel = await melody.run_command("play")
    await melody.click(await melody.click(panel, "Flair 6", dice=STRONG_HIT_DICE), "+1")
    assert ("Flair 7" in panel.labels, "+1 Forward" in panel) == (True, True)
    await guild.restart_bot()
    assert "**Flair** 7" in await melody.click(panel, "Flair")


async def test_counters_change_through_a_form_that_keeps_the_panel(gregory):
    panel = await gregory.run_command("play")
    await gregory.submit_modal(await gregory.click(panel, "Counter"), "HP 22/30")
    line = await gregory.submit_modal(await gregory.click(panel, "HP 22/30"), "-4")
    assert (line.is_ephemeral, "HP 18/30" in line, "HP 18/30" in panel.labels) == (
        False,
        True,
        True,
    )


async def test_switch_binds_own_character_and_only_shows_an_npc(gm, gregory):
    await gregory.run_command("character new", "Vera", "GT", "DEX 30")
    panel = await gregory.run_command("play")
    await gregory.click(panel, "Gregory")
    assert (panel.title, "Gregory" in await gregory.run_command("gt", "dex vs 5")) == (
        "Gregory",
        True,
    )
    for name in ("Mole", "Guard"):
        await gm.run_command("character new", name, "GT", "DEX 30")
    panel = await gm.run_command("play")
    await gm.click(panel, "Mole")
    assert (panel.title, (await gm.run_command("character show")).title) == ("Mole (NPC)", "Guard")


async def test_gm_calls_and_starts_a_scene_from_the_panel(gm, melody):
    panel = await gm.run_command("play")
    call = await gm.submit_modal(await gm.click(panel, "Call"), "flair", "")
    assert (call.title, call.is_ephemeral) == ("Flair", False)
    assert "new scene" in await gm.click(panel, "New scene")
    assert "Melody" in await gm.click(panel, "Status")
    assert "Call" not in (await melody.run_command("play")).labels


async def test_largest_sheets_fit_the_panel(gm):
    skills = ", ".join(f"{letter * 60} Fair" for letter in "abcdefghij")
    counters = ", ".join(f"{letter * 60} 5" for letter in "abcdefghijklmnopqrst")
    await gm.run_command(
        "character new", "Max", "TurboPulp", f"Special: {skills}\nCounters: {counters}"
    )
    await gm.run_command("character copy", "Max", "Clone", 20)
    await gm.run_command("character copy", "Max", "Twin", 20)
    assert (await gm.run_command("play")).title == "Max (NPC)"


async def test_again_uses_the_sheet_of_whoever_taps(gregory, bo):
    await bo.run_command("character new", "Vera", "GT", "DEX 30; Skills: Glock 19")
    card = await gregory.run_command("gt", "dex glock 19 vs 7 # through the door")
    assert card.components[-1]["label"] == "Again"
    own, other = await gregory.click(card, "Again"), await bo.click(card, "Again")
    assert ("vs 5 (7 − 2 specialist)" in own, "DEX 65" in own) == (True, True)
    assert ("**DEX + Glock 19** vs 7\n" in other, "DEX 30" in other) == (True, True)


async def test_again_repeats_dice_several_rolls_and_secrecy(guild, ann):
    assert "**4d6kh3 x2**" in await ann.click(await ann.run_command("dice", "4d6k3 x2"), "Again")
    assert "in 3 rolls" in await ann.click(await ann.run_command("gt", "2d10 vs 5 x3"), "Again")
    secret = (await ann.run_command("gt", "2d10 vs 5", secret=True)).first_message
    assert (await ann.click(secret, "Again")).first_message.is_ephemeral
    assert "can't be repeated" in await guild.bo.send_component_interaction(secret.components[-1])


async def test_card_of_an_npc_has_no_again(gm):
    await gm.run_command("character new", "Mole", "GT", "DEX 30")
    assert (await gm.run_command("gt", "dex vs 5")).first_message.components == []


async def test_empty_autocomplete_lists_the_latest_public_rolls_first(gregory):
    for text in ("str vs 6", "dex glock vs 7", "str vs 6"):
        await gregory.run_command("gt", text)
    await gregory.run_command("gt", "dex vs 9", secret=True)
    values = [choice["value"] for choice in await gregory.autocomplete("gt", "pool", "")]
    assert values == ["STR vs 6", "DEX Glock 19 vs 7", "DEX", "STR"]


async def test_only_missing_pictures_are_uploaded_and_cards_then_use_them(guild, gregory):
    bot, emojis = guild.env.bot, guild.env.bot.publisher.dice_emojis
    await bot.create_application_emoji(name="botch_1", image=b"GIF89a")
    assert "🎲 **[7]** 6 5 4 2 2" in await gregory.run_command(
        "gt", "dex vs 7", dice=TWO_OFFER_DICE
    )
    for _ in range(2):
        await sync_dice_emojis(bot, emojis)
    assert len(await bot.fetch_application_emojis()) == len(ALL_DICE)
    card = await gregory.run_command("gt", "dex vs 7", dice=(1, 2, 6, 7, 9, 5))
    await gregory.add_reaction(card, 1)
    expected = ["cancelled_9", "success_7", "raised_7", "failure_5", "failure_2", "botch_1"]
    assert re.findall(r"<:(\w+):\d+>", card.text) == expected


async def test_help_covers_every_command(guild):
    commands = guild.env.bot.tree.walk_commands()
    names = [c.qualified_name for c in commands if isinstance(c, discord.app_commands.Command)]
    text = "".join(TOPICS.values())
    assert [name for name in names if not re.search(f"`/{name}[ `]", text)] == []


@pytest.mark.parametrize("source", ["panel", "autocomplete"])
async def test_recent_rolls_omit_a_proxy_roll_in_a_hidden_channel(guild, gm, gregory, source):
    hidden = gm.with_channel(guild.create_gm_channel())
    await hidden.run_command("gt", "dex running vs 9", character="Gregory")
    assert "vs " not in await gregory.run_command("history")
    if source == "panel":
        shown = (await gregory.run_command("play")).all_labels
    else:
        shown = await gregory.autocomplete("gt", guild.list_option_names("gt")[0], "")
    assert "vs 9" not in str(shown)


async def test_recent_roll_on_a_players_panel_rolls_for_that_character(gm, gregory):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gregory.run_command("gt", "dex vs 7")
    assert "Gregory" in await gm.click(await gm.run_command("play", "Gregory"), "DEX vs 7")


@pytest.mark.parametrize("text", ["2d6*2+1", "4d6kh3", "3d6 x3", "1d20 + 5 # hit", "d%"])
async def test_again_repeats_an_expression(ann, text):
    card = await ann.run_command("dice", text, dice=[3] * 12)
    assert (await ann.click(card, "Again", dice=[3] * 12)).title == card.title


async def test_panel_of_a_second_character_repeats_a_sheetless_roll_as_that_character(ann):
    await ann.run_command("gt", "3d10 vs 5")
    await ann.run_command("character new", "Vi", "GT", "DEX 27")
    await ann.run_command("character new", "Gregory", "GT", "DEX 65")
    assert "Vi" in await ann.click(await ann.run_command("play", "Vi"), "3d10")


async def test_gm_who_lost_the_role_cannot_use_the_panel(guild, gm, bo, gregory):
    await gm.run_command("table gm add", bo.handle)
    await gregory.run_command("counter", "hp 5/9")
    panel = await bo.run_command("play", "Gregory")
    await gm.run_command("table gm remove", bo.handle)
    for label in ("Sheet", "DEX", "New scene", "End session"):
        assert "Only" in await bo.click(panel, label)
    assert "Only" in await bo.submit_modal(await bo.click(panel, "HP"), "-1")


async def test_gm_has_a_button_for_a_counter_of_the_table(gm, ann):
    await gm.run_command("counter", "threat 40", table=True)
    form = await gm.click(await gm.run_command("play"), "Threat 40")
    assert "Threat 38" in await gm.submit_modal(form, "-2")
    assert "Threat 38" not in (await ann.run_command("play")).labels


async def test_deleted_picture_is_not_used_while_its_upload_fails(guild):
    emojis = {"success_7": "<:success_7:1>"}
    guild.env.inject_error("POST", "*/emojis", status=403, code=50013)
    await sync_dice_emojis(guild.env.bot, emojis)
    assert emojis == {}
