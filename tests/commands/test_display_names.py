"""Changed nicknames, and users who share a display name."""

import pytest


@pytest.fixture
async def users_with_one_name(guild):
    """Two users who are both shown as Ann, and who have each rolled a new stat."""
    users = [guild.add_member(username) for username in ("ann.lee", "annika")]
    for user in users:
        await user.set_nickname("Ann")
        await user.run_command("gt", "dex 65 vs 5")
    return users


async def test_changed_nickname_replaces_the_owners_name(gm, gregory):
    await gregory.set_nickname("Nan")
    await gregory.run_command("gt", "dex vs 5")
    assert "**Gregory** (Nan)" in await gm.run_command("session status")
    assert "**Gregory** · GT · Nan" in await gm.run_command("character list")


async def test_sheets_named_after_a_user_follow_their_nickname(gm, ann):
    await ann.run_command("roll", "flair great")
    await ann.run_command("gt", "dex 65 vs 5")
    await ann.set_nickname("Zoe")
    assert "Zoe (GT)" in await ann.run_command("roll", "dex vs 5")
    status, recap = await gm.run_command("session status"), await gm.run_command("session end")
    assert "**Zoe** (Zoe)" in status
    assert "**Zoe (GT)**: 2 rolls" in recap
    assert "Ann" not in status.text + recap.text


async def test_sheet_is_renamed_even_if_another_command_stored_the_nickname(ann):
    await ann.run_command("gt", "dex 65 vs 5")
    await ann.set_nickname("Zoe")
    await ann.run_command("character use", "Ann")
    assert (await ann.run_command("gt", "dex vs 5")).text.startswith("Zoe\n")


async def test_nickname_does_not_take_another_characters_name(gregory):
    await gregory.run_command("roll", "flair great")
    await gregory.set_nickname("Gregory")
    assert (await gregory.run_command("roll", "flair")).text.startswith("Ann\n")


async def test_recap_counts_rolls_with_no_sheet_under_the_latest_nickname(gm, ann):
    await ann.run_command("dice", "d6")
    await ann.set_nickname("Zoe")
    await ann.run_command("dice", "d6")
    assert "**Zoe**: 2 rolls" in await gm.run_command("session end")


@pytest.mark.parametrize("command", ["session status", "character list", "session end"])
async def test_users_with_one_display_name_are_shown_with_usernames(
    gm, users_with_one_name, melody, command
):
    await melody.run_command("roll", "flair")
    reply = await gm.run_command(command)
    assert "Ann @ann.lee" in reply
    assert "Ann @annika" in reply
    assert "@Bo" not in reply


async def test_user_id_replaces_a_username_that_cannot_be_fetched(
    guild, gm, users_with_one_name, monkeypatch
):
    monkeypatch.setattr(guild.env.bot, "get_user", lambda _: None)
    guild.env.inject_error("GET", "/users/*", status=404, times=None)
    status = await gm.run_command("session status")
    assert all(f"Ann @{user.id}" in status for user in users_with_one_name)
