"""`/session status`, rolls for other users, secret rolls and the recap."""

from bot.engine import gt
from bot.interactions.message_queue import MessageQueue
from bot.services import rolls
from tests.support.samples import GREGORY_SHEET, ONE_OFFER_DICE


async def test_status_shows_all_state_and_shows_npcs_only_to_gms(gm, gregory, melody):
    await gm.run_command("character new", "Villain", "GT", "DEX 88")
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), 1)
    card = await melody.run_command("roll", "occult", dice=(1, 10))
    await melody.use_trait(card, "Pit fighter")
    await melody.click(card, "+1 Forward")
    await melody.run_command("condition add", "Wounded", "daring")
    await gm.run_command("call", "flair x2")
    gm_status, player_status = (
        await gm.run_command("session status"),
        await gregory.run_command("session status"),
    )
    for expected in (
        "DEX 64 (1 burned): 4 left", "+1 Forward", "Wounded", "Occult: 1 of 3",
        "Open call: Flair",
    ):  # fmt: skip
        assert expected in gm_status
        assert expected in player_status
    assert gm_status.is_ephemeral
    assert "Traits ready: Speaks with the dead" in gm_status
    assert "Speaks with the dead" not in player_status
    assert "Villain" in gm_status
    assert "Villain" not in player_status
    assert [choice["value"] for choice in await gm.autocomplete("history", "character", "vil")] == [
        "Villain"
    ]
    assert await gregory.autocomplete("history", "character", "vil") == []


async def test_only_a_gm_rolls_for_an_absent_player(gm, gregory, bo):
    card = await gm.run_command("gt", "dex vs 3", character="Gregory", dice=ONE_OFFER_DICE)
    assert "Gregory (rolled by Sam)" in card
    await gm.add_reaction(card, 1)
    assert "DEX 64" in await gregory.run_command("character show")
    assert "Only a GM" in await bo.run_command("gt", "dex vs 3", character="Gregory")


async def test_character_option_does_not_change_the_binding(gregory):
    await gregory.run_command("character new", "Ivy", "GT", "DEX 31")
    assert "DEX 65" in await gregory.run_command("gt", "dex vs 5", character="greg")
    assert "Ivy" in await gregory.run_command("gt", "dex vs 5")
    assert (
        "6d10"
        in (await gregory.autocomplete("gt", "pool", "dex vs 5", character="greg"))[0]["name"]
    )


async def test_ambiguous_character_name_prompts_the_gm(gm, ann, bo):
    await ann.run_command("character new", "Jack", "GT", "DEX 65")
    await bo.run_command("character new", "Jack", "GT", "DEX 31")
    prompt = await gm.run_command("gt", "dex vs 5", character="Jack")
    (select_menu, _) = prompt.components
    bo_option = next(option for option in select_menu["options"] if "Bo" in option["description"])
    await gm.handle.select(prompt.message, [bo_option["value"]])
    assert "3d10" in await bo.run_command("history")


async def test_removed_gm_cannot_burn_or_submit_an_edit(gm, gregory, bo):
    await gm.run_command("table gm add", bo.handle)
    card = await bo.run_command("gt", "dex vs 3", character="Gregory", dice=ONE_OFFER_DICE)
    modal = await bo.run_command("character edit", "Gregory")
    await gm.run_command("table gm remove", bo.handle)
    await bo.add_reaction(card, 1)
    await bo.submit_modal(modal, "DEX 10")
    assert "**DEX 65** " in await gregory.run_command("character show")


async def test_secret_roll_is_hidden_until_revealed(guild, gm, gregory, bo):
    reply = await gregory.run_command("gt", "dex vs 3 # lockpick", secret=True, dice=ONE_OFFER_DICE)
    card = reply.first_message
    assert card.is_ephemeral
    assert [notice.text for notice in guild.list_public_messages()] == [reply.text]
    assert "rolled in secret" in reply
    await gregory.click(card, "Burn 1 → 4 successes")
    assert card.title == "4 successes"

    assert "lockpick" not in await bo.run_command("history")
    assert "DEX 65" in await bo.run_command("session status")
    assert "no rolls" in await bo.run_command("stats")
    gm_history = await gm.run_command("history")
    assert "lockpick" in gm_history
    undo_reply = await gregory.run_command("undo")
    assert "took back" in undo_reply
    assert undo_reply.is_ephemeral
    assert len(guild.list_public_messages()) == 1
    assert not any("success" in message for message in guild.list_public_messages())

    revealed_card = await gm.click(await gm.click(gm_history, "Gregory"), "Reveal")
    assert (revealed_card.is_ephemeral, revealed_card.title) == (False, "3 successes")
    assert "lockpick" in await bo.run_command("history")
    await gregory.click(revealed_card, "Burn 1 → 4 successes")
    assert revealed_card.title == "4 successes"


async def test_recap_omits_secret_rolls(guild, gm, gregory):
    await gm.run_command("character new", "Villain", "GT", "DEX 88")
    npc_card = await gm.run_command("gt", "dex vs 3", secret=True, dice=(*ONE_OFFER_DICE, 9, 9))
    assert guild.list_public_messages() == []
    await gm.click(npc_card, "Burn 1 → 6 successes")
    await gm.submit_modal(await gm.run_command("character edit"), "DEX 99")
    proxy_card = await gm.run_command(
        "gt", "dex vs 3", secret=True, character="Gregory", dice=ONE_OFFER_DICE
    )
    await gm.click(proxy_card, "Burn 1 → 4 successes")
    assert (npc_card.title, proxy_card.title) == ("6 successes", "4 successes")
    await gregory.run_command("gt", "dex vs 3 # lockpick", secret=True, dice=ONE_OFFER_DICE)
    await gregory.run_command("gt", "str vs 9", dice=(2, 2, 2, 2))
    assert "Villain" in await gm.run_command("history")
    assert "Villain" not in await gregory.run_command("history")
    recap = await gm.run_command("session end")
    assert "2 rolls (1 in private, 1 failed)" in recap
    assert "Villain" not in recap
    assert "burned" not in recap
    assert [row["roll"] for row in await recap.read_csv_rows()] == ["STR, 4d10 vs 9"]


async def test_recap_summarizes_the_session_and_escapes_csv_formulas(gm, ann, melody):
    await gm.run_command("session start", "The Heist")
    await ann.run_command("character new", "=cmd()", "GT", GREGORY_SHEET)
    best_card = await ann.run_command("gt", 'dex vs 3 # @SUM(A1), "x"', dice=ONE_OFFER_DICE)
    await ann.add_reaction(best_card, 1)
    worst_card = await ann.run_command("gt", "dex vs 3 # -2+3", dice=[1] * 6)
    await melody.run_command("condition add", "Wounded", "all")
    await melody.run_command("dice", "2d6")
    recap = await gm.run_command("session end")
    assert recap.title == "Session 1: The Heist has ended"
    assert "Condition Wounded" in recap
    assert f"🏆 [4 successes]({best_card.message.message.jump_url})" in recap
    assert f"💀 [Failure]({worst_card.message.message.jump_url})" in recap
    first_row, second_row, edit_row, dice_row = await recap.read_csv_rows()
    assert (first_row["character"], first_row["note"]) == ("'=cmd()", '\'@SUM(A1), "x"')
    assert (first_row["dice"], first_row["spent"]) == ("8 2 3 5 1 9", "burned 1 DEX")
    assert second_row["note"] == "'-2+3"
    assert (edit_row["roll"], dice_row["roll"]) == ("sheet change", "2d6")


async def test_starting_over_a_session_with_rolls_prompts_first(gm, gregory):
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), 1)
    assert "Session 1: Again" in await gm.click(
        await gm.run_command("session start", "Again"), "Go on"
    )
    assert "DEX 64" in await gregory.run_command("character show")
    start_reply = await gm.click(await gm.run_command("session start", "Anew"), "End it")
    assert "refilled to DEX 65" in start_reply.messages[-2]
    assert "Session 2: Anew" in start_reply


async def test_session_with_3000_rolls_ends(guild, gm, gregory, monkeypatch):
    # These rolls have no cards yet, and the simulator would wait for all 3,000 to be posted.
    monkeypatch.setattr(MessageQueue, "enqueue_message", lambda *_, **__: None)
    actor = guild.make_actor(gregory)
    for _ in range(3000):
        await rolls.make_roll(actor, gt.GAME, "dex vs 5")
    recap = await gm.run_command("session end")
    assert "3,000 rolls" in recap
    assert len(await recap.read_csv_rows()) == 3000
