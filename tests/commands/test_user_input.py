"""User input is escaped, fits Discord's length limits and never triggers a mention."""

from unittest.mock import AsyncMock

import discord
import pytest
from simcord import interactions

from bot.ui.payload import MessagePayload
from db.errors import StorageError
from db.models import UserOrRole
from tests.support.payloads import list_pings
from tests.support.samples import MISS_DICE, ONE_OFFER_DICE

MARKDOWN_NAME, ESCAPED_NAME = "**Ace_", r"\*\*Ace\_"


async def test_user_input_never_pings(guild, gm, ann):
    mentions = f"@everyone {gm.mention}"
    await gm.run_command("table create", mentions)
    await gm.run_command("session start", mentions)
    await ann.run_command("character new", mentions, "GT", f'DEX 65; Skills: "{mentions}"')
    card = await ann.run_command(
        "gt", f"dex vs 3 # {mentions} <@&{guild.handle.id}>", dice=ONE_OFFER_DICE
    )
    await ann.add_reaction(card, 1)
    await ann.run_command("undo")
    await ann.run_command("gt", f"dex {mentions} vs 5", secret=True)
    await ann.submit_modal(await ann.run_command("character edit"), "DEX 66")
    await gm.run_command("session end")
    assert len(guild.list_public_messages()) == 7
    assert guild.list_pings() == []


@pytest.mark.parametrize(
    ("note", "expected_text"),
    [
        ("**bold** *italic* ~~struck~~", "**bold** *italic* ~~struck~~"),
        ("||spoiler|| `code`", "||spoiler|| `code`"),
        ("<:big_grin:123456789012345678>", "<:big_grin:123456789012345678>"),
        ("https://example.com/a_b_c", "https://example.com/a_b_c"),
        ("ends in \\", "ends in \\\\"),
        ("**unclosed `too", r"\*\*unclosed \`too"),
        ("a\n**9 successes**", "a **9 successes**"),
    ],
)
async def test_note_keeps_balanced_markup_on_one_line(gregory, note, expected_text):
    for command, text in (("gt", "dex vs 3"), ("dice", "d6"), ("call", "dex vs 3")):
        card = await gregory.run_command(command, f"{text} # {note}")
        assert f"💬 {expected_text}" in card.text.splitlines()


@pytest.mark.parametrize(
    ("command", "text"),
    [("gt", "6d10 vs 5"), ("roll", "great"), ("dice", "d6"), ("call", "6d10 vs 5")],
)
async def test_mention_in_a_note_is_shown_as_a_name(guild, ann, bo, monkeypatch, command, text):
    build_options = interactions.build_options

    def build_options_with_mention(actor, *args, channel_id, **options):
        """Discord resolves the users that a string option mentions, and simcord does not."""
        built_options, resolved = build_options(actor, *args, channel_id=channel_id, **options)
        interactions.resolve_handle(actor, bo.handle, resolved, channel_id=channel_id)
        return built_options, resolved

    monkeypatch.setattr(interactions, "build_options", build_options_with_mention)
    role = guild.handle.create_role("Scouts")
    card = await ann.run_command(command, f"{text} # for {bo.mention} and {role.mention}")
    assert "💬 for @Bo and @Scouts" in card
    assert guild.list_pings() == []


async def test_markdown_in_a_name_is_escaped(ann):
    await ann.run_command("character new", MARKDOWN_NAME, "GT", "DEX 65")
    await ann.run_command("gt", "dex vs 3")
    assert ESCAPED_NAME in await ann.run_command("history")


async def test_maximum_gt_sheet_and_roll_fit_every_message(gm, ann):
    letters = "abcdefghijklmnopqrstuvwxyzABC"
    stats = ", ".join(f'"Stat{"x" * index}{letter}" 509' for index, letter in enumerate(letters))
    skills = ", ".join(f'"{number:02}{"*" * 36}"' for number in range(60))
    sheet = f"DEX 509, {stats}; Skills: {skills}; Notes: {'_' * 500}"
    assert "Saved" in await ann.run_command("character new", "*" * 60, "GT", sheet)
    card = await ann.run_command(
        "gt", "50d10 vs 10 # " + "*" * 286, dice=[9] * 25 + [10] * 20 + [1] * 5
    )
    await ann.click(card, "DEX")
    await ann.add_reaction(card, 9)
    assert card.title == "24 successes"
    assert "DEX 500" in card
    for _ in range(8):
        await ann.run_command("gt", f"dex 00{'*' * 36} vs 5 # " + "*" * 240)
    assert (await ann.run_command("history")).text.count("🎲") == 8
    assert len(await ann.autocomplete("gt", "pool", "dex ")) <= 25
    await ann.submit_modal(await ann.run_command("character edit"), "DEX 10")
    await ann.run_command("undo")
    assert "DEX 500" in await gm.run_command("session status")
    assert "refilled to DEX 509" in await gm.run_command("session end")


async def test_maximum_turbopulp_sheet_fits_every_message(gm, bo):
    await gm.run_command(
        "table settings", ", ".join(f"Table {letter * 9}" for letter in "abcdefghij")
    )
    special_skills = ", ".join(f"Own {letter * 9} Poor" for letter in "abcdefghij")
    traits = ", ".join(f'"{number:02}{"*" * 98}"' for number in range(20))
    conditions = ", ".join(f'"{number:02}{"*" * 58}" (all)' for number in range(20))
    sheet = f"Flair Great; Special: {special_skills}; Traits: {traits}; Conditions: {conditions}"
    assert "Saved" in await bo.run_command("character new", "*" * 60, "TurboPulp", sheet)
    card = await bo.run_command("roll", "flair # " + "*" * 290, dice=(1, 1))
    await bo.use_trait(card, "19")
    assert card.title == "Weak Hit"
    assert (await bo.click(await bo.run_command("character advance"), "Swap")).labels
    assert "Traits ready" in await gm.run_command("session status")


async def test_markdown_in_a_characters_name_is_escaped_in_notices(guild, ann, monkeypatch):
    await ann.run_command("character new", MARKDOWN_NAME, "GT", "DEX 65")
    assert f"{ESCAPED_NAME}** rolled in secret" in await ann.run_command("gt", "dex vs 3", True)
    card = await ann.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    monkeypatch.setattr("bot.services.gt._LATE_BURN_SECONDS", -1)
    await ann.add_reaction(card, 1)
    assert f"{ESCAPED_NAME}** has since" in guild.list_public_messages()[-1]


async def test_markdown_in_a_nickname_is_escaped_in_notices(guild, gregory, monkeypatch):
    await gregory.set_nickname(MARKDOWN_NAME)
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    assert f"{ESCAPED_NAME} took back" in await gregory.run_command("undo")
    monkeypatch.setattr(guild.database, "run_transaction", AsyncMock(side_effect=StorageError))
    await gregory.add_reaction(card, 1)
    assert f"{ESCAPED_NAME}**, I can't use my database" in guild.list_public_messages()[-1]


@pytest.mark.parametrize("command", ["table create", "session start"])
async def test_markdown_in_a_title_is_escaped(gm, command):
    assert ESCAPED_NAME in await gm.run_command(command, MARKDOWN_NAME)


async def test_markdown_in_an_npcs_name_is_escaped_in_its_prompt(gm):
    await gm.run_command("character new", MARKDOWN_NAME, "GT", "DEX 65")
    call = await gm.run_command("call", "dex juggling vs 5", MARKDOWN_NAME)
    assert f"{ESCAPED_NAME}: " in await gm.click(call, "NPCs")


async def test_markdown_in_a_chosen_option_is_escaped(bo):
    await bo.run_command(
        "character new", "Mel", "TurboPulp", 'Flair Great; Traits: "Pit**fighter_"'
    )
    menu = await bo.click(await bo.run_command("roll", "flair", dice=MISS_DICE), "Use a Trait")
    await bo.click(menu, "Pit")
    assert r"✅ Pit\*\*fighter\_" in menu


def test_markdown_in_an_embeds_plain_fields_is_escaped_when_it_becomes_content():
    embed = discord.Embed(title="Hit").set_author(name=MARKDOWN_NAME).set_footer(text=MARKDOWN_NAME)
    payload = MessagePayload(embed=embed).adapt_to_permissions(discord.Permissions.none())
    assert payload.content.splitlines() == [ESCAPED_NAME, "**Hit**", ESCAPED_NAME]


def test_message_with_pings_notifies_only_its_targets():
    payload = MessagePayload("@everyone <@1> <@2> <@&3>", pings=[UserOrRole(1)])
    body = payload.to_send_kwargs()
    assert list_pings(body | {"allowed_mentions": body["allowed_mentions"].to_dict()}) == ["<@1>"]
