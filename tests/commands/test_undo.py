from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, TWO_OFFER_DICE, WEAK_HIT_DICE


async def test_undoing_a_burn_is_public_and_allows_burning_again(gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await gregory.add_reaction(card, 2)
    undo_reply = await gregory.run_command("undo")
    assert not undo_reply.is_ephemeral
    assert "2 points of DEX" in undo_reply
    assert card.title == "2 successes"
    assert "DEX 64" in card
    await gregory.run_command("undo")
    assert "no burn" in await gregory.run_command("undo")
    assert "DEX 65" in card
    await gregory.add_reaction(card, 2)
    assert "DEX 62" in card


async def test_only_a_gm_can_undo_after_the_next_roll(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await gregory.add_reaction(card, 2)
    await gregory.run_command("gt", "str vs 5")
    assert "only a GM" in await gregory.run_command("undo")
    prompt = await gm.run_command("undo")
    earlier_burn = prompt.components[0]["options"][1]["value"]  # also undoes the later burn
    await gm.handle.select(prompt.message, [earlier_burn])
    assert card.title == "1 success"
    assert "**DEX 65** " in await gregory.run_command("character show")


async def test_gm_is_asked_even_with_one_candidate(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    prompt = await gm.run_command("undo")
    assert prompt.is_ephemeral
    assert "Take back a burn of 1 point of DEX for **Gregory**?" in prompt
    await gm.click(prompt, "Cancel")
    assert card.title == "2 successes"
    await gm.click(await gm.run_command("undo"), "Gregory")
    assert card.title == "1 success"


async def test_gm_confirmation_applies_only_to_the_action_that_it_names(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    prompt = await gm.run_command("undo")
    await gregory.run_command("undo")
    await gregory.add_reaction(card, 2)
    assert "a burn of 3 points" in await gm.click(prompt, "Gregory")
    assert card.title == "3 successes"


async def test_burn_from_an_ended_session_is_not_refunded(gm, gregory):
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE), 1)
    await gm.run_command("session end")
    assert (await gregory.run_command("undo")).is_ephemeral
    assert "**DEX 65** " in await gregory.run_command("character show")


async def test_undoing_a_trait_also_removes_its_forward(melody):
    card = await melody.run_command("roll", "flair", dice=WEAK_HIT_DICE)
    await melody.use_trait(card, "Pit fighter")
    await melody.click(card, "+1 Forward")
    await melody.run_command("undo")
    assert card.title == "Weak Hit"
    assert "Pit fighter" in (await melody.click(card, "Use a Trait")).labels
    card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    assert card.title == "Miss"
    assert "Forward" not in card


async def test_undoing_an_edit_restores_the_sheet_and_name(gregory):
    await gregory.submit_modal(await gregory.run_command("character edit"), "Name: Greg\nDEX 99")
    assert "DEX 65 → 99" in await gregory.run_command("undo")
    sheet = await gregory.run_command("character show")
    assert sheet.title == "Gregory"
    assert "Glock 19" in sheet


async def test_undo_does_not_overwrite_another_users_later_edit(gm, gregory):
    await gregory.submit_modal(await gregory.run_command("character edit"), "DEX 99")
    await gm.submit_modal(await gm.run_command("character edit", "Gregory"), "DEX 50")
    assert "changed again" in await gregory.run_command("undo")


async def test_session_end_can_be_undone_only_before_new_activity(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await gm.run_command("session end", chapter=True)
    prompt = await gm.run_command("undo")
    assert "Take back the end of **Session 1**?" in prompt
    assert (await gm.run_command("session status")).title == "Session 2"
    assert "took back the end" in await gm.click(prompt, "Take back the end")
    await gregory.add_reaction(card, 2)
    assert "DEX 62" in card
    await gm.run_command("session end")
    await gregory.run_command("gt", "dex vs 5")
    assert "no burn" in await gm.run_command("undo")


async def test_voided_roll_stays_visible_and_is_fully_refunded(gm, melody):
    await melody.click(
        await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1 Forward"
    )
    voided_card = await melody.run_command("roll", "occult", dice=(9, 10))
    await melody.use_trait(voided_card, "Pit fighter")
    assert "Only a GM" in await melody.run_command("undo", void=True)
    await gm.click(await gm.run_command("undo", void=True), "Melody: Weak Hit")
    assert "Void" in voided_card
    assert "🎲 9 10" in voided_card
    assert voided_card.labels == []
    assert "void" in await melody.run_command("history")
    next_card = await melody.run_command("roll", "occult", dice=MISS_DICE)
    assert "+ 1 Forward" in next_card
    assert "Use 1 of 3" in next_card
    assert "Pit fighter" in (await melody.click(next_card, "Use a Trait")).labels


async def test_voided_roll_cannot_burn(gm, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await gm.click(await gm.run_command("undo", void=True), "Gregory")
    await gregory.add_reaction(card, 2)
    assert "**DEX 65** " in await gregory.run_command("character show")


async def test_roll_that_a_player_cannot_see_does_not_block_their_undo(guild, gm, gregory):
    await gregory.run_command("condition add", "Wounded", "dex")
    hidden = gm.with_channel(guild.create_gm_channel())
    await hidden.run_command("gt", "dex vs 5", character="Gregory")
    assert "took back" in await gregory.run_command("undo")
