"""Channels in which the bot lacks a permission, and user installs, where it has no access."""

import pytest

from tests.support import payloads
from tests.support.fake_models import DISCONNECT, FOLLOWUP, Fault
from tests.support.payloads import make_snowflake
from tests.support.sqlite_queries import fetch_rows
from tests.support.table_driver import list_burn_buttons

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    "permission",
    [payloads.ADD_REACTIONS, payloads.READ_HISTORY, payloads.VIEW_CHANNEL, payloads.EMBED_LINKS],
)
async def test_missing_permission_falls_back_to_burn_buttons(table, permission):
    table.discord.bot_permissions &= ~permission
    table.discord.rejected_requests.clear()
    card = await table.roll_gt(reaction_count=0)
    await table.ann.click_component(card, card.components[0])
    assert (card.title, table.burned_points, card.reactions) == ("4 successes", 1, [])
    assert table.discord.rejected_requests == []


def make_foreign_guild_channel():
    return payloads.make_channel(make_snowflake(), make_snowflake(), "foreign")


def make_dm_channel():
    return payloads.make_dm_channel(make_snowflake())


@pytest.mark.parametrize("make_channel", [make_foreign_guild_channel, make_dm_channel])
async def test_user_install_has_personal_table(table, make_channel):
    channel = make_channel()
    owner = table.create_user(make_channel.__name__, channel=channel, is_user_install=True)
    other_user = table.create_user("Bo", channel=channel, is_user_install=True)
    table.discord.rejected_requests.clear()

    await owner.run_command("character new", "Wanderer", "GT", "DEX 65")
    card = await table.roll_gt(reaction_count=0, user=owner)
    [burn_button] = list_burn_buttons(card)
    assert (await other_user.click_component(card, burn_button)).message.is_ephemeral
    assert card.title == "3 successes"
    for _ in range(2):
        await owner.click_component(card, burn_button)
        assert card.title == "4 successes"
    assert "DEX 64" in (await owner.run_command("character show")).message.text
    assert "Wanderer" in (await owner.run_command("character list")).message.text
    assert "Wanderer" not in (await other_user.run_command("character list")).message.text

    assert "Wanderer" in (await owner.run_command("session end")).message.text
    assert "DEX 65" in (await owner.run_command("character show")).message.text
    owner_id, sql = int(owner.user["id"]), "SELECT server_id FROM rolls WHERE player_id = ?"
    [roll] = fetch_rows(table.discord.database_path, sql, owner_id)
    assert roll["server_id"] == owner_id
    assert table.discord.rejected_requests == []


async def test_undo_in_user_install_refunds_burn_and_reports_outcome(table):
    owner = table.create_user("Una", channel=make_foreign_guild_channel(), is_user_install=True)
    card = await table.roll_gt("dex 65 vs 3", reaction_count=0, user=owner)
    await owner.click_component(card, card.components[0])
    assert "now: 3 successes" in (await owner.run_command("undo")).message.text
    assert "DEX 65" in (await owner.run_command("character show")).message.text


async def test_failed_reply_in_user_install_is_retried_by_its_token(table):
    channel = make_foreign_guild_channel()
    owner = table.create_user("Vi", channel=channel, is_user_install=True)
    prompt = (await owner.run_command("gt", "3d10")).message
    table.discord.faults.append(Fault(FOLLOWUP, DISCONNECT))
    await owner.click_component(prompt, prompt.components[4])
    await table.discord.wait_until(
        lambda: any("**3d10** vs" in message.text for message in table.discord.messages.values())
    )
    assert table.discord.faults == []
