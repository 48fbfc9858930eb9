"""A session that a released version began is finished by this one, through Discord alone."""

from datetime import UTC, datetime

from bot.ui.components import Action, make_custom_id
from tests.support.payloads import walk_components
from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, TWO_OFFER_DICE


async def test_session_continues_after_upgrade(release, guild, users, messages):
    old_button = messages["button card"].components[0]  # its card is redrawn before it is used
    # In order: each step starts from the state that the previous one left.
    await check_sheets(release, users, messages)
    await check_npcs(users)
    await check_pagers(users, messages)
    await check_secret_rolls(users, messages)
    await check_burns(users, messages, old_button)
    await check_traits_and_forward(users, messages)
    await check_second_table(guild, users, messages)
    await check_calls(users, messages)
    await check_expired_prompts(release, users, messages)
    await check_session_end(release, users, messages)

    released_ids = {
        component["custom_id"]
        for message in release.recording["messages"]
        for component in walk_components(message["body"]["components"])
        if "custom_id" in component
    }
    used_ids = released_ids & {
        payload["data"].get("custom_id")
        for _, event, payload in guild.env.backend.transcript
        if event == "INTERACTION_CREATE"
    }
    assert len(get_actions(released_ids)) >= 17
    assert get_actions(used_ids) == get_actions(released_ids)


async def test_old_rolls_stay_hidden_after_their_private_channel_is_deleted(guild, users):
    guild.env.backend.delete_channel(guild.channels["back-room"].id)
    await guild.env.settle()
    assert "poison" not in await read_history(users["Bo"])
    assert "poison" in await read_history(users["Sam"])


async def test_old_npc_stays_hidden_after_its_owner_stops_being_a_gm(users):
    gm, bo = users["Sam"], users["Bo"]
    assert "no longer" in await gm.run_command("table gm remove", gm.handle)
    await gm.run_command("character use", "Villain")
    assert "Villain" not in await read_pages(bo, "session status")


async def test_old_burn_button_charges_the_price_in_its_label(users, messages):
    card = messages["button card"]
    await users["Ann"].click(card, "2 successes for 1 point")
    assert card.title == "2 successes"
    assert "DEX 62" in card


async def test_old_character_takes_a_counter(release, users, messages):
    gm, ann = users["Sam"], users["Ann"]
    await ann.run_command("counter", "hp 22/30", "Gregory", "session")
    assert "HP 18/30" in await ann.run_command("counter", "hp -4", "Gregory")
    assert "HP 18/30" in await read_pages(users["Bo"], "session status")
    await ann.run_command("undo")
    assert "HP 22/30" in await ann.run_command("character show", "Gregory")
    await gm.run_command("session end")
    sheet = await ann.run_command("character show", "Gregory")
    assert ("HP 30/30" in sheet, "Glock 19" in sheet) == (True, True)


async def test_old_roll_is_corrected_and_its_burn_refunded(users, messages):
    gm, card = users["Sam"], messages["burned card"]
    line = await gm.click(await gm.run_command("correct", "vs 9"), "Gregory: 5 successes")
    assert "vs 5: **5 successes**\nNow DEX vs 9: **3 successes**" in line
    assert (card.title, "Corrected" in card, "the ledge" in card) == ("3 successes", True, True)
    assert "**DEX 65**" in await users["Ann"].run_command("character show", "Gregory")


async def test_old_roll_is_repeated_unless_it_is_hidden(release, users, messages):
    async def repeat_roll(user, note):
        [(roll_id,)] = release.run_query(f"SELECT id FROM rolls WHERE note = '{note}'")
        button = {"type": 2, "custom_id": make_custom_id(Action.REPEAT_ROLL, roll_id)}
        return await user.send_component_interaction(button, dice=TWO_OFFER_DICE)

    card = await repeat_roll(users["Ann"], "the ledge")
    assert (card.title, "**DEX** vs 5" in card, "DEX 63" in card) == ("3 successes", True, True)
    for note in ("lockpick", "ambush", "unnoticed", "poison"):
        assert "can't be repeated" in await repeat_roll(users["Bo"], note)


async def test_typed_rolls_answer_old_calls(users, messages):
    assert "step 2" in await users["Ann"].run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    assert "2 successes\n2 of 3 steps, 0 failed" in messages["prolonged call"]
    await users["Bo"].run_command("roll", "flair", dice=STRONG_HIT_DICE)
    assert "2 of 3" in messages["pooled call"]
    await users["Cy"].run_command("gt", "6d10 vs 5", dice=TWO_OFFER_DICE)  # called by role
    assert ("**Cy**" in messages["open call"], "Waiting" in messages["open call"]) == (True, False)


async def test_play_panel_offers_old_sheets_and_rolls(users, messages):
    ann, bo = users["Ann"], users["Bo"]
    panel = await ann.run_command("play", "Gregory")
    assert (panel.title, "DEX 63" in panel.labels) == ("Gregory", True)
    assert "DEX 63" in await ann.click(panel, "DEX vs 7", dice=TWO_OFFER_DICE)
    assert "− 2 Wounded" in await bo.click(await bo.run_command("play"), "Daring")


def get_actions(custom_ids):
    return {custom_id.partition(":")[0] for custom_id in custom_ids}


async def check_sheets(release, users, messages):
    gm, ann, bo = users["Sam"], users["Ann"], users["Bo"]
    assert {"Gregory", "Melody"} <= release.recording["exports"].keys()
    for name, expected in release.recording["exports"].items():
        assert (
            await (await gm.run_command("character export", name)).read_attachment()
        ).decode() == expected
    shared_sheet = await ann.click(messages["sheet"], "Show the table")
    assert not shared_sheet.is_ephemeral
    assert "**DEX 63** (2 burned)" in shared_sheet
    assert (
        "Glock 19 (specialist)"
        in (await ann.click(messages["sheet"], "Edit")).modal_inputs[0]["value"]
    )
    assert "Wounded" in await bo.run_command("character show", "Melody")


async def check_pagers(users, messages):
    gm, ann = users["Sam"], users["Ann"]
    for name, label in (("character list", "Next"), ("status", "Next"), ("history", "Older")):
        first_page_text = messages[name].text
        next_page = await gm.click(messages[name], label)
        assert next_page.message.embeds
        assert next_page.text != first_page_text
        assert ("Newer" if name == "history" else "Previous") in next_page.labels
    card = await ann.click(messages["character history"], "Gregory: 3 successes")
    assert card.title == "3 successes"
    topic = messages["help"].labels[-1]
    assert (await ann.click(messages["help"], topic)).title == f"Tenfold: {topic}"


async def read_pages(user, command, next_label="Next"):
    page = await user.run_command(command)
    text = page.text
    while next_label in page.labels:
        page = await user.click(page, next_label)
        text += page.text
    return text


async def read_history(user):
    return await read_pages(user, "history", "Older")


async def check_npcs(users):
    gm, bo = users["Sam"], users["Bo"]
    character_list = await read_pages(gm, "character list")
    assert "**Villain** · GT · NPC" in character_list
    assert "**Gregory** · GT · Ann · ✅" in character_list
    assert "**Villain** (Sam, NPC)" in await read_pages(gm, "session status")
    player_status = await read_pages(bo, "session status")
    assert "Gregory" in player_status
    for name in ("Villain", "Henchman", "Extra"):
        assert name not in player_status
        assert await bo.autocomplete("history", "character", name) == []


async def check_secret_rolls(users, messages):
    gm, ann, bo = users["Sam"], users["Ann"], users["Bo"]
    gm_history, bo_history = await read_history(gm), await read_history(bo)
    assert "damage" in bo_history
    for note in ("lockpick", "ambush", "unnoticed", "poison"):
        assert note in gm_history
        assert note not in bo_history
    assert "Villain" not in bo_history
    assert "poison" in await read_history(ann)

    assert "undelivered" in await ann.click(messages["undelivered secret"], "Open it")
    for user, name, note in (
        (ann, "player secret", "lockpick"),
        (gm, "gm secret", "ambush"),
        (gm, "gm secret for player", "unnoticed"),
    ):
        assert not (await user.click(messages[name], "Reveal")).is_ephemeral
        assert note in await read_history(bo)
    npc_card = next(card for card in gm.guild.list_public_messages() if "ambush" in card)
    assert "Villain" in npc_card
    assert "DEX" not in npc_card


async def check_burns(users, messages, old_button):
    ann, bo = users["Ann"], users["Bo"]
    card = messages["burned card"]  # offer 2 is paid for, and offer 3 costs 1 point more
    await bo.add_reaction(card, 3)
    await ann.add_reaction(card, 2)
    assert "**DEX 63** (2 burned)" in await ann.run_command("character show", "Gregory")
    await ann.add_reaction(card, 3)
    assert card.title == "6 successes"
    assert "**DEX 62** (3 burned)" in await ann.run_command("character show", "Gregory")

    await ann.send_component_interaction(old_button)
    assert messages["button card"].title == "2 successes"
    assert "**DEX 61** (4 burned)" in await ann.run_command("character show", "Gregory")
    await ann.run_command("undo")
    assert messages["button card"].title == "1 success"

    await ann.click(messages["ambiguous card"], "It was STR")
    await ann.add_reaction(messages["ambiguous card"], 1)
    assert "STR 60" in messages["ambiguous card"]


async def check_traits_and_forward(users, messages):
    bo, di = users["Bo"], users["Di"]
    card = messages["weak hit"]
    await bo.click(card, "Speaks with the dead")
    assert card.title == "Strong Hit"
    card = await bo.run_command("roll", "occult", dice=MISS_DICE)
    assert "Use 2 of 3" in card
    assert card.labels == []  # one Trait was used before the upgrade, and one after
    assert "− 2 Wounded" in await bo.run_command("roll", "daring")

    await di.click(messages["strong hit"], "+1 Forward")
    for user in (di, users["Ann"]):  # Ann took hers before the upgrade
        reply = await user.run_command("roll", "flair", secret=True)  # so that it answers no call
        assert "+ 1 Forward" in reply.first_message


async def check_second_table(guild, users, messages):
    annex = guild.channels["annex"]
    ann, cy = users["Ann"].with_channel(annex), users["Cy"].with_channel(annex)
    assert (await ann.run_command("table show")).title == "Annex"
    assert "this table allows 2" in await ann.run_command("character show", "Gregory")
    card = await ann.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    assert (card.title, card.labels) == ("Failure", ["Burn 3 → 3 successes"])
    assert "DEX 65" in card
    assert not (
        await cy.run_command("session scene")
    ).is_ephemeral  # a GM by role, at this table only
    assert (await users["Cy"].run_command("session scene")).is_ephemeral


async def check_calls(users, messages):
    gm, ann, bo = users["Sam"], users["Ann"], users["Bo"]
    call = messages["prolonged call"]
    second_step = await ann.click(messages["first step"], "Roll step 2", dice=TWO_OFFER_DICE)
    await ann.click(second_step, "Roll step 3", dice=TWO_OFFER_DICE)
    assert "3 successes\n3 of 3 steps, 0 failed" in call

    call = messages["pooled call"]
    await bo.click(call, "Roll", dice=STRONG_HIT_DICE)
    assert "2 of 3" in call
    await gm.click(call, "Close")
    assert "closed" in call


async def check_expired_prompts(release, users, messages):
    """Prompts are held in memory, so each explains that it has expired and loses no text."""
    ann = users["Ann"]
    for name, label in (("confirmation", "Delete"), ("confirmation", "Cancel"), ("retry", "Mend")):
        assert "Run the command again" in await ann.click(messages[name], label)
    modal = release.recording["modal"]
    [label] = modal["components"]
    text_input = {"type": 4, "custom_id": label["component"]["custom_id"], "value": "DEX 66"}
    data = {"custom_id": modal["custom_id"], "components": [{"type": 18, "component": text_input}]}
    assert await (await ann.send_modal_interaction(data)).read_attachment() == b"DEX 66"


async def check_session_end(release, users, messages):
    recap = await users["Sam"].run_command("session end")
    assert recap.title == "Session 2: The Heist has ended"
    assert "refilled to DEX 65" in recap
    assert "Condition Wounded" in recap
    assert "STR 47 → 61" in recap
    log_text = (await recap.read_attachment()).decode("utf-8-sig")
    assert "poison" not in log_text
    [(roll_id,)] = release.run_query("SELECT id FROM rolls WHERE note = 'the ledge'")
    roll_time = datetime.fromtimestamp(roll_id // 10**6, UTC)  # this release's ids are times
    [row] = [line for line in log_text.splitlines() if "the ledge" in line]
    assert row.startswith(f'"{roll_time:%Y-%m-%d %H:%M:%S}"')
    assert messages["open call"].labels == []
    assert "**DEX 65** " in await users["Ann"].run_command("character show", "Gregory")
