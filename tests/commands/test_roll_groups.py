"""Several rolls on one card."""

import re

import pytest

from bot.interactions.delivery import MessageDelivery
from bot.interactions.routes import DeliveryError
from tests.support.samples import STRONG_HIT_DICE, TWO_OFFER_DICE


async def test_one_card_lists_each_roll_and_the_totals(guild, gregory):
    card = await gregory.run_command("gt", "2d10 vs 5 x3", dice=(9, 5, 2, 2, 6, 3))
    assert (card.title, len(guild.list_public_messages())) == (
        "3 successes in 3 rolls, 1 failed",
        1,
    )
    assert "Roll 1: 🎲 **[9]** **[5]** →\u00a0**2**\nRoll 2: 🎲 2 2 →\u00a0**0**\n" in card
    assert await guild.count_rows("rolls") == 3


async def test_roller_opens_a_roll_and_burns_on_it_after_a_restart(guild, gregory, bo):
    card = await gregory.run_command("gt", "dex vs 7 x2", dice=TWO_OFFER_DICE * 2)
    await guild.restart_bot()
    assert "Only the person" in await bo.click(await bo.click(card, "Roll 2"), "Burn 1")
    opened = await gregory.click(card, "Roll 2")
    await gregory.click(opened, "Burn 1")
    assert (card.title, "Roll 2 is open · DEX 64" in opened) == ("3 successes in 2 rolls", True)
    assert card.text.endswith("**2**\n↳ burned 1 DEX")
    await gregory.run_command("undo")
    assert card.title == "2 successes in 2 rolls"


async def test_forward_applies_to_the_first_roll_only(melody):
    await melody.click(await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1")
    card = await melody.run_command("roll", "flair x2", dice=(7, 7, 7, 7))
    assert card.title == "1 success in 2 rolls, 1 failed"
    assert "**Flair** 6 (Great)\nRoll 2: 🎲 7 7 →\u00a0**Miss**" in card


async def test_thirty_rolls_fit_and_one_more_is_rejected(guild, gregory):
    card = await gregory.run_command("gt", "50d10 vs 5 x30")
    assert ("Roll 30: **" in card, len(card.labels)) == (True, 30)
    assert (await gregory.run_command("gt", "5d10 vs 5 x31")).is_ephemeral
    assert await guild.count_rows("rolls") == 30


async def test_secret_rolls_get_one_notice_and_are_revealed_together(guild, gregory):
    reply = await gregory.run_command("gt", "1d10 vs 5 x3", secret=True, dice=(9, 9, 9))
    assert ["in secret" in message for message in guild.list_public_messages()] == [True]
    await gregory.click(reply.first_message, "Reveal")
    assert [m.title for m in guild.list_public_messages()[1:]] == ["3 successes in 3 rolls"]


@pytest.mark.parametrize("has_sheet", [True, False])
async def test_naming_a_stat_on_one_roll_keeps_the_group_card(ann, has_sheet):
    if has_sheet:
        await ann.run_command("character new", "Gregory", "GT", "DEX 65, AGI 62")
    card = await ann.run_command("gt", "6d10 vs 7 x2", dice=TWO_OFFER_DICE * 2)
    opened = await ann.click(card, "Roll 2")
    if has_sheet:
        await ann.click(opened, "It was DEX")
    else:
        reply = await ann.click(opened, "Name a stat")
        reply = await ann.submit_modal(reply, "DEX", "65")
        assert "DEX 65" in await ann.run_command("character show"), reply
    assert (card.title, "NPCs" in card) == ("2 successes in 2 rolls", False), card


async def test_reaction_on_a_group_card_burns_nothing(gregory):
    card = await gregory.run_command("gt", "dex vs 7 x2", dice=TWO_OFFER_DICE * 2)
    await gregory.add_reaction(card, 2)
    assert "DEX 65" in await gregory.run_command("character show")


async def test_group_whose_card_is_never_sent_is_void_as_a_whole(guild, melody, monkeypatch):
    async def reject_card(*_):
        raise DeliveryError(is_transient=False)

    monkeypatch.setattr(MessageDelivery, "_send_card", reject_card)
    await melody.run_command("roll", "occult x3")
    assert await guild.run_query("SELECT void FROM rolls") == [(1,), (1,), (1,)]


async def test_void_of_the_first_roll_keeps_again_on_a_group_card(gm, gregory):
    card = await gregory.run_command("gt", "1d10 vs 5 x2", dice=(2, 9))
    await gm.click(await gm.run_command("undo", void=True), "Gregory: Failure")
    assert "Again" in (card).all_labels


async def test_secret_group_is_revealed_from_a_member(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7 x2", secret=True, dice=TWO_OFFER_DICE * 2)
    opened = await gregory.click(card.first_message, "Roll 2")
    await gregory.click(opened, "Burn 1")
    await gregory.click(opened, "Reveal")
    assert gregory.guild.list_public_messages()[-1].title == "3 successes in 2 rolls"
    assert "Secret" not in card.first_message


@pytest.mark.parametrize("label", ["Roll 1", "Roll 2"])
async def test_burn_on_a_deleted_group_card_is_shown_or_refunded(guild, gregory, label):
    card = await gregory.run_command("gt", "dex vs 7 x2", dice=TWO_OFFER_DICE * 2)
    opened = await gregory.click(card, label)
    guild.env.backend.delete_message(guild.channel.id, card.message.id)
    await gregory.click(opened, "Burn 1")
    is_refunded = "DEX 65" in await gregory.run_command("character show")
    assert is_refunded or guild.list_public_messages()


async def test_npc_group_card_survives_the_erasure_of_its_first_owner(guild, gm):
    co_gm = guild.add_member("Kit", can_manage_guild=True)
    for user, name in ((gm, "Mole"), (co_gm, "Thug"), (co_gm, "Guard")):
        await user.run_command("character new", name, "GT", "DEX 65")
    call = await co_gm.run_command("call", "dex vs 7", "Mole, Thug, Guard")
    card = await co_gm.click(call, "NPCs", dice=TWO_OFFER_DICE * 3)
    assert card.labels[0].startswith("Mole")
    reply = await gm.run_command("privacy delete")
    await gm.click(reply, reply.labels[0])
    await co_gm.click(await co_gm.click(card, "Thug"), "Burn 1")
    assert "2 successes" in card


@pytest.mark.parametrize(
    ("system", "sheets", "roll_text", "expected_lines"),
    [
        (
            "GT", ["DEX 33; Skills: Running"] * 2, "dex running vs 6",
            ["**Running** vs 6", "Thug: **1 success**", "🎲 **[9]** 2 2", "Guard: **Failure**"],
        ),
        ("GT", ["DEX 33", "DEX 23"], "dex vs 6", ["Difficulty 6", "Thug: **1 success**"]),
        (
            "GT", ["DEX 23; Skills: Running (specialist)", "DEX 23; Skills: Running"],
            "dex running vs 6",
            ["**Running** vs 4", "Thug: **1 success** 🎲 **[9]** 2", "**Running** vs 6"],
        ),
        (
            "TurboPulp", ["Flair Great"] * 2, "flair",
            ["**Flair**", "Thug: **Weak Hit** 🎲 9 **[2]**"],
        ),
    ],
)  # fmt: skip
async def test_npc_group_card_shows_the_task_and_no_sheet_value(
    gm, system, sheets, roll_text, expected_lines
):
    for name, sheet in zip(("Thug", "Guard"), sheets, strict=True):
        await gm.run_command("character new", name, system, sheet)
    call = await gm.run_command("call", roll_text, "Thug, Guard")
    card = await gm.click(call, "NPCs", dice=(9, 2, 2, 2, 2, 2))
    assert card.message.embeds[0].description.splitlines()[: len(expected_lines)] == expected_lines
    assert re.findall(r"\b(?:DEX|23|33|specialist|Great)\b", card.text) == []


async def test_odds_say_that_they_are_for_one_roll(gregory):
    assert "one roll of 3" in (await gregory.run_command("odds", "dex vs 5 x3")).title


async def test_group_card_shows_a_conditions_penalty(gregory):
    await gregory.run_command("condition add", "Wounded", "dex")
    assert "6 dice − 1 Wounded = 5" in await gregory.run_command("gt", "dex vs 5 x2")
