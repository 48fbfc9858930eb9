"""Discord's less obvious behaviours, each of which the fake server reproduces."""

import pytest

from tests.support import payloads
from tests.support.payloads import make_snowflake
from tests.support.table_driver import (
    KEYCAP_1,
    ONE_OFFER_DICE,
    list_burn_buttons,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


def make_channel(table, parent_id=None, **fields):
    return payloads.make_channel(make_snowflake(), str(table.guild_id), "other", parent_id) | fields


async def create_hidden_channel(table, user):
    overwrites = [
        payloads.make_overwrite(str(table.guild_id), deny=payloads.VIEW_CHANNEL, is_role=True),
        payloads.make_overwrite(user.user["id"], allow=payloads.VIEW_CHANNEL),
    ]
    return await table.discord.create_channel(make_channel(table, permission_overwrites=overwrites))


async def test_two_obfuscated_channels_are_different_audiences(table):
    ann = table.create_user("Ann", channel=await create_hidden_channel(table, table.ann))
    bo_channel = await create_hidden_channel(table, table.bo)
    gm = table.create_user("Sam", permissions=table.gm.permissions, channel=bo_channel)
    await table.roll_gt("dex vs 3 # whispered", reaction_count=0, user=ann)
    await table.roll_gt("dex vs 3 # shouted")
    [log] = (await gm.run_command("session end")).message.files.values()
    assert (b"shouted" in log, b"whispered" in log) == (True, False)


@pytest.mark.parametrize("command", ["gt", "roll"])
async def test_suggestion_name_rolls_the_same_as_its_value(table, command):
    option = {"gt": "pool", "roll": "skill"}[command]
    choice, *_ = (await table.ann.request_autocomplete(command, option, "dex vs 3")).choices
    assert choice["name"] != choice["value"]
    table.discord.queue_dice(*ONE_OFFER_DICE * 2)
    expected = (await table.ann.run_command(command, choice["value"])).message
    actual = (await table.ann.send_edited_suggestion(command, choice)).message
    assert (actual.title, actual.text) == ("3 successes", expected.text)


@pytest.mark.parametrize(
    "text", ["/gt 6d10 vs 5", "/roll great +1", "/dice 2d6 + 1", "/call dex vs 5"]
)
async def test_typed_text_needs_only_the_first_option(table, text):
    message = (await table.ann.type_command(text)).message
    assert (message.is_ephemeral, len(message.payload["embeds"])) == (False, 1)


@pytest.mark.parametrize("is_user_install", [False, True])
async def test_call_card_is_redrawn_without_access_to_the_channel(table, is_user_install):
    if is_user_install:
        channel = payloads.make_channel(make_snowflake(), make_snowflake(), "foreign")
    else:
        await table.discord.deny_permissions(channel := table.channel, payloads.VIEW_CHANNEL)
    user = table.create_user("Cy", channel=channel, is_user_install=is_user_install)
    await user.run_command("character new", "Wanderer", "GT", "DEX 65")
    call = (await user.run_command("call", "dex vs 3")).message
    table.discord.queue_dice(*ONE_OFFER_DICE)
    await user.click_component(call, call.components[0])
    await table.wait_for_text(call, "3 successes")


@pytest.mark.parametrize("channel_type", [payloads.PRIVATE_THREAD, payloads.VOICE_CHANNEL])
async def test_card_in_private_thread_or_voice_chat_has_buttons_and_is_redrawn(table, channel_type):
    if channel_type == payloads.PRIVATE_THREAD:
        channel = make_channel(table, table.channel["id"], type=channel_type)
    else:
        channel = make_channel(table, type=channel_type, bitrate=64000, user_limit=0)
        await table.discord.create_channel(channel)
    ann = table.create_user("Ann", channel=channel)
    table.discord.rejected_requests.clear()
    card = await table.roll_gt(reaction_count=0, user=ann)
    assert not table.discord.can_access_channel(channel["id"])
    await ann.click_component(card, list_burn_buttons(card)[0])
    assert card.title == "4 successes"
    await ann.run_command("undo")
    await table.discord.wait_until(lambda: card.title == "3 successes")
    assert table.discord.rejected_requests == []


@pytest.mark.parametrize("permission", [payloads.EMBED_LINKS, payloads.SEND_MESSAGES])
async def test_old_card_keeps_its_embed_without_embed_links(table, permission):
    card = await table.roll_gt()
    await table.discord.deny_permissions(table.channel, permission)
    table.discord.expire_tokens()
    await table.ann.send_reaction(card, KEYCAP_1)
    await table.discord.wait_until(lambda: table.rolls[0]["shown"] > table.rolls[0]["id"])
    await table.discord.wait_for_handlers()
    assert card.title == "3 successes"
    can_post = permission == payloads.EMBED_LINKS
    plain_cards = [m for m in table.public_messages if "**4 successes**" in m.payload["content"]]
    assert (len(plain_cards), table.burned_points) == ((1, 1) if can_post else (0, 0))


@pytest.mark.parametrize(
    ("mentionable", "permission", "is_pinged"),
    [(True, 0, True), (False, payloads.MENTION_EVERYONE, True), (False, 0, False)],
)
async def test_gm_is_told_when_a_role_is_not_pinged(table, mentionable, permission, is_pinged):
    table.discord.bot_permissions |= permission
    role = await table.discord.create_role(str(table.guild_id), "Crew", mentionable=mentionable)
    mention = f"<@&{role['id']}>"
    interaction = await table.gm.run_command("call", "dex vs 5", who=mention)
    await table.discord.wait_for_handlers()
    assert interaction.original_response.pings == [mention] * is_pinged
    warnings = [m.is_ephemeral and "got no ping" in m.text for m in interaction.followups]
    assert warnings == [True] * (not is_pinged)


async def test_call_card_names_its_targets_inside_the_embed(table):
    mention = f"<@{table.ann.user['id']}>"
    call = (await table.gm.run_command("call", "dex vs 5", who=mention)).message
    assert (call.pings, call.raw_mentions) == ([mention], [])
    assert "Waiting for Ann" in call.text


async def test_upload_that_exceeds_the_deadline_is_deferred(table):
    for _ in range(200):
        await table.bo.run_command("dice", f"2d6 # {'note ' * 30}")
    table.discord.upload_bytes_per_second = 15_000
    interaction = await table.gm.run_command("session end")
    [log] = (await table.discord.wait_until(lambda: interaction.message.files)).values()
    assert len(log) / table.discord.upload_bytes_per_second > 3
    assert not interaction.message.is_ephemeral


async def test_commands_register_no_media_channel_type(table):
    channel_types = payloads.list_channel_types({"options": table.discord.commands})
    assert payloads.VOICE_CHANNEL in channel_types
    assert payloads.MEDIA_CHANNEL not in channel_types
