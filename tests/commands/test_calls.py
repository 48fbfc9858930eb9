from tests.support.samples import (
    MELODY_SHEET,
    MISS_DICE,
    STRONG_HIT_DICE,
    TWO_OFFER_DICE,
    WEAK_HIT_DICE,
)


async def test_each_user_answers_from_their_own_sheet(guild, gm, gregory, bo):
    await bo.run_command("character new", "Ivy", "GT", "DEX 31")
    call = await gm.run_command("call", "dex glock 19 vs 9 # the bottle")
    assert "Waiting for Ann, Bo" in call
    await guild.restart_bot()
    card = await gregory.click(call, "Roll", dice=TWO_OFFER_DICE)
    assert "**DEX + Glock 19** vs 7 (9 − 2 specialist)" in card
    assert "the bottle" in card
    assert "**Gregory**: [1 success]" in call
    assert "Waiting for Bo" in call
    assert "vs 10 (9 + 4 untrained, held at 10)" in await bo.click(
        await bo.click(call, "Roll"), "Untrained"
    )
    assert "Waiting" not in call

    assert card.reactions == []
    await gregory.click(card, "Burn 1")
    assert "[2 successes]" in call
    assert "already answered" in await gregory.click(call, "Roll")
    assert await guild.count_rows("rolls") == 2


async def test_complex_test_pools_hits_until_complete(guild, gm, ann, melody):
    await ann.run_command("character new", "Max", "TurboPulp", MELODY_SHEET)
    call = await gm.run_command("call", "flair x3")
    assert call.title == "Flair: 3 successes needed"
    assert "⬜⬜⬜ 0 of 3" in call
    first_card = await melody.click(call, "Roll", dice=STRONG_HIT_DICE)
    miss_card = await ann.click(call, "Roll", dice=MISS_DICE)
    assert "1 of 3" in call
    next_step_button = miss_card.components[-1]
    await ann.use_trait(miss_card, "Pit fighter")
    assert "🟩🟩⬜ 2 of 3" in call
    assert first_card.labels[-1] == "Roll step 2: Melody"
    forward_prompt = await melody.click(first_card, "Roll step 2")
    last_card = await melody.click(forward_prompt, "Roll without it", dice=WEAK_HIT_DICE)
    assert "Complete" in call
    assert call.labels == []
    assert not any(label.startswith("Roll") for label in first_card.labels + last_card.labels)
    assert miss_card.labels == []
    assert "complete" in await ann.send_component_interaction(next_step_button)
    assert await guild.count_rows("rolls") == 3


async def test_prolonged_task_shows_each_step_and_each_button_rolls_once(guild, gm, gregory):
    call = await gm.run_command("call", "dex vs 7 x3")
    first_card = await gregory.click(call, "Roll", dice=TWO_OFFER_DICE)
    assert (await gregory.click(call, "Roll")).is_ephemeral
    button = first_card.components[-1]
    second_card = await gregory.click(first_card, "Roll step 2", dice=[2] * 6)
    assert (await gregory.send_component_interaction(button)).is_ephemeral
    assert await guild.count_rows("rolls") == 2
    third_card = await gregory.click(second_card, "Roll step 3", dice=[9] * 6)
    assert third_card.labels == []
    assert "**Gregory**: 7 successes\n3 of 3 steps, 1 failed\nStep 1" in call
    assert "Step 2: [Failure]" in call


async def test_voided_step_can_be_rolled_again(gm, gregory):
    call = await gm.run_command("call", "dex vs 7 x2")
    await gregory.click(
        await gregory.click(call, "Roll", dice=TWO_OFFER_DICE), "Roll step 2", dice=[2] * 6
    )
    await gm.click(await gm.run_command("undo", void=True), "Gregory: Failure")
    assert "1 of 2 steps" in call
    await gregory.click(await gregory.click(call, "Roll"), "Roll step 2", dice=TWO_OFFER_DICE)
    assert "2 of 2 steps, 0 failed" in call


async def test_only_targets_are_pinged_and_may_answer(guild, gm, gregory, melody):
    call = await gm.run_command("call", f"dex vs 5 # @everyone {melody.mention}", gregory.mention)
    assert "for other people" in await melody.click(call, "Roll")
    await gregory.click(call, "Roll")
    assert guild.list_pings() == [gregory.mention]


async def test_targets_can_be_names_or_roles(guild, gm, gregory, melody):
    call = await gm.run_command("call", "dex vs 5", "greg and @Bo")
    assert "Waiting for Gregory, Bo" in call
    assert guild.list_pings() == [gregory.mention, melody.mention]
    assert "nobody" in await gm.run_command("call", "flair", "nobody")
    role = guild.handle.create_role("Scouts")
    scout = guild.add_member("Cy", roles=[role])
    call, warning = (await gm.run_command("call", "6d10 vs 5", role.mention)).messages
    assert warning.is_ephemeral
    assert "got no ping" in warning
    assert (await gregory.click(call, "Roll")).is_ephemeral
    assert not (await scout.click(call, "Roll")).is_ephemeral


async def test_named_character_overrides_the_binding(gm, melody):
    await melody.run_command("character new", "Rex", "TurboPulp", "Flair Terrible")
    assert "Melody" in await melody.click(await gm.run_command("call", "flair", "Melody"), "Roll")
    two_character_call = await gm.run_command("call", "flair", "Melody, Rex")
    assert "Terrible" in await melody.click(await melody.click(two_character_call, "Roll"), "Rex")
    assert "Waiting for Melody" in two_character_call
    assert "Great" in await melody.click(two_character_call, "Roll")
    assert "already answered" in await melody.click(two_character_call, "Roll")


async def test_later_steps_use_the_character_of_the_first(gm, gregory, bo):
    first_card = await gregory.click(await gm.run_command("call", "dex vs 7 x2"), "Roll")
    await gregory.run_command("character new", "Big", "GT", "DEX 99")
    assert "someone else's" in await bo.click(first_card, "Roll step 2")
    assert "Gregory · step 2" in await gregory.click(first_card, "Roll step 2")


async def test_gm_answers_for_an_absent_player(gm, gregory):
    call = await gm.run_command("call", "dex vs 7 x3")
    first_card = await gm.click(await gm.click(call, "Roll"), "Gregory")
    second_card = await gm.click(first_card, "Roll step 2")
    assert "Gregory (rolled by Sam)" in second_card
    await gregory.click(second_card, "Roll step 3")
    assert ("**Gregory**: " in call, "3 of 3 steps" in call) == (True, True)


async def test_gm_resolves_a_one_off_and_answers_it_for_a_player(gm, melody):
    call = await gm.click(await gm.run_command("call", "fair", melody.mention), "A one-off")
    assert "Waiting" in call
    assert "**One-off** 4 (Fair)" in await gm.click(await gm.click(call, "Roll"), "Melody")
    assert "Waiting" not in call
    assert "already answered" in await melody.click(call, "Roll")


async def test_player_can_target_only_themselves(gregory, bo):
    assert "Only a GM" in await gregory.run_command("call", "dex vs 5", bo.mention)
    call = await gregory.run_command("call", "dex vs 5 x2")
    assert (await bo.click(call, "Roll")).is_ephemeral
    assert "closed" in await gregory.click(call, "Close")


async def test_gm_or_session_end_closes_a_call(gm, gregory):
    closed_call, expired_call = [await gm.run_command("call", "dex vs 5") for _ in range(2)]
    button = closed_call.components[0]
    await gm.click(closed_call, "Close")
    assert "closed" in await gregory.send_component_interaction(button)
    assert (await gm.run_command("session status")).text.count("Open call") == 1
    await gm.run_command("session end")
    assert expired_call.labels == []
    await gm.click(await gm.run_command("undo"), "Take back the end")
    assert (closed_call.labels, expired_call.labels) == ([], ["Roll", "Close"])


async def test_call_is_validated_before_it_is_posted(guild, gm, melody):
    assert "Flair" in (await gm.run_command("call", "flare")).labels
    assert "needs neither" in await gm.run_command("call", "flair vs 5")
    assert "30" in await gm.run_command("call", "flair x31")
    assert (await gm.run_command("call", "dex")).labels[0] == "1"
    assert await guild.count_rows("calls") == 0
    assert [choice["value"] for choice in await gm.autocomplete("call", "roll", "fla")][:2] == [
        "fla",
        "Flair",
    ]
    assert [choice["value"] for choice in await gm.autocomplete("call", "who", "mel")] == ["Melody"]


async def test_call_with_maximum_steps_fits_its_card(guild, gm):
    call = await gm.run_command("call", "50d10 vs 2 x30 # " + "*" * 280)
    for index in range(3):
        player = guild.add_member(f"{index}{'_' * 31}")
        card = await player.click(call, "Roll")
        for _ in range(29):
            card = await player.click(card, "Roll step")
    assert call.text.count("30 of 30 steps") == 3


async def test_player_cannot_continue_a_task_that_a_gm_began_for_another(guild, gm, gregory, bo):
    call = await gm.run_command("call", "dex vs 7 x2")
    card = await gm.click(await gm.click(call, "Roll"), "Gregory")
    assert "someone else's next step" in await bo.click(card, "Roll step 2")
    assert await guild.count_rows("rolls") == 1
