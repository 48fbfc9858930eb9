"""Calls with NPCs, choices and typed answers."""

import re
import time

import pytest

from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, WEAK_HIT_DICE


@pytest.fixture
async def guards(gm):
    """The GM, with the NPCs Thug, Guard 1 and Guard 2."""
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gm.run_command("character copy", "Thug", "Guard", 2)
    return gm


async def test_npcs_roll_in_one_tap_and_answers_are_ranked(guild, guards, gregory):
    call = await guards.run_command("call", "dex vs 5", f"{gregory.mention}, guards, Thug")
    assert "Only a GM" in await gregory.click(call, "NPCs")
    await gregory.click(call, "Roll", dice=(9, 2, 2, 2, 2, 2))
    card = await guards.click(call, "NPCs", dice=(2, 2, 9, 9, 9, 2))
    assert card.title == "3 rolls"
    ranks = [line.split(": ")[0] for line in call.text.splitlines() if line.startswith("`")]
    assert ranks == ["`1.` **Guard 1**", "`2=` **Gregory**", "`2=` **Guard 2**", "`4.` **Thug**"]
    assert ("Complete" in call, call.labels) == (True, ["Roll", "Close"])
    assert not re.search(r"\b27\b", card.text)


async def test_each_npc_is_asked_for_its_own_missing_stat(guards):
    call = await guards.run_command("call", "agi vs 5", "guards")
    form = await guards.click(call, "NPCs")
    assert form.result.modal["title"].startswith("Guard 1:")
    form = await guards.click(await guards.submit_modal(form, "10"), "Guard 2:")
    await guards.submit_modal(form, "30")
    assert "AGI 10" in await guards.run_command("character show", "Guard 1")
    assert "AGI 30" in await guards.run_command("character show", "Guard 2")


async def test_one_off_call_takes_one_roll_from_each_npc(guards):
    call = await guards.run_command("call", "3d10 vs 5", "guards")
    await guards.click(call, "NPCs")
    assert ("Guard 1" in call, "Guard 2" in call, "Waiting" in call) == (True, True, False)


async def test_any_lets_the_player_pick_at_each_step(gm, melody):
    call = await gm.run_command("call", "any x4")
    first = await melody.click(await melody.click(call, "Roll"), "Daring", dice=WEAK_HIT_DICE)
    second = await melody.click(await melody.click(first, "Roll step 2"), "Flair")
    assert ("**Daring**" in first, "**Flair**" in second) == (True, True)


async def test_any_in_gt_asks_for_a_stat_and_a_skill(gm, gregory):
    call = await gm.run_command("call", "any vs 6")
    skills = await gregory.click(await gregory.click(call, "Roll"), "DEX")
    assert "**DEX + Glock 19** vs 4" in await gregory.click(skills, "Glock")


async def test_typed_roll_answers_only_a_matching_call_once(guild, gm, gregory):
    call = await gm.run_command("call", "dex vs 5")
    elsewhere = gregory.with_channel(guild.handle.create_text_channel("other"))
    for user, text, options in [
        (gregory, "dex vs 6", {}), (gregory, "str vs 5", {}), (elsewhere, "dex vs 5", {}),
        (gregory, "dex vs 5", {"secret": True}),
    ]:  # fmt: skip
        await user.run_command("gt", text, **options)
        assert "Waiting for Ann" in call
    assert "Answers the call" in await gregory.run_command("gt", "dex vs 5")
    assert ("**Gregory**" in call, "Complete" in call) == (True, True)
    assert "Answers the call" not in await gregory.run_command("gt", "dex vs 5")


async def test_typed_roll_that_matches_two_calls_asks(gm, melody):
    first, second = [await gm.run_command("call", f"flair # {note}") for note in ("a", "b")]
    await melody.click(await melody.run_command("roll", "flair"), "Call 2")
    assert ("Melody" in first, "Melody" in second) == (False, True)


async def test_roll_the_rest_asks_about_training_once(gm, gregory):
    call = await gm.run_command("call", "dex juggling vs 2 x4")
    if call.is_ephemeral:
        call = await gm.click(call, "A skill")
    first = await gregory.click(await gregory.click(call, "Roll"), "Untrained")
    second = await gregory.click(first, "Roll step 2")
    rest = await gregory.click(second, "Roll the rest")
    assert ("untrained" in second, rest.labels[0][:6], "in 2 rolls" in rest.title) == (
        True,
        "Step 3",
        True,
    )
    assert "4 of 4 steps" in call
    assert not any(label.startswith("Roll") for label in second.labels)


async def test_next_step_asks_about_a_forward_on_offer(gm, melody):
    call = await gm.run_command("call", "flair x5")
    first = await melody.click(call, "Roll", dice=STRONG_HIT_DICE)
    second = await melody.click(await melody.click(first, "Roll step 2"), "Take it")
    assert ("Forward taken" in first, "+ 1 Forward" in second) == (True, True)


async def test_role_is_answered_by_any_member(guild, gm):
    role = guild.handle.create_role("Scouts")
    scout = guild.add_member("Cy", roles=[role])
    call = (await gm.run_command("call", "3d10 vs 5", role.mention)).first_message
    assert "Waiting for Scouts" in call
    await scout.click(call, "Roll")
    await gm.click(call, "Close")
    assert "No answer" not in call


async def test_co_gm_answers_for_an_absent_player(guild, gm, melody):
    co_gm = guild.add_member("Cy", can_manage_guild=True)
    call = await gm.run_command("call", "flair")
    assert "Melody (rolled by Cy)" in await co_gm.click(await co_gm.click(call, "Roll"), "Melody")


@pytest.mark.parametrize(("age_seconds", "expected_count"), [(60, 0), (700, 1)])
async def test_caller_is_pinged_once_when_an_old_call_completes(
    guild, gm, melody, monkeypatch, age_seconds, expected_count
):
    call = await gm.run_command("call", "flair")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + age_seconds)
    await melody.click(call, "Roll")
    await gm.click(await gm.run_command("undo", void=True), "Melody")
    await melody.click(call, "Roll")
    assert sum(str(gm.id) in ping for ping in guild.list_pings()) == expected_count


async def test_call_links_every_answer_on_a_group_card(gm, gregory):
    call = await gm.run_command("call", "dex vs 5 x3")
    await gregory.run_command("gt", "dex vs 5 x3")
    steps = [line for line in call.text.splitlines() if line.startswith("Step")]
    assert ["discord.com" in line for line in steps] == [True] * 3, steps


@pytest.mark.parametrize("command", ["character retire", "character delete"])
async def test_call_completes_without_a_removed_npc(gm, command):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gm.run_command("character copy", "Thug", "Guard", 2)
    call = await gm.run_command("call", "dex vs 5", "guards")
    reply = await gm.run_command(command, "Guard 2")
    if reply.labels:
        await gm.click(reply, "Delete")
    card = await gm.click(call, "NPCs")
    assert ("Guard 2" in card, "Complete" in call) == (False, True), call


async def test_typed_group_does_not_answer_past_a_complete_complex_test(gm, melody):
    call = await gm.run_command("call", "flair x2")
    await melody.run_command("roll", "flair x5", dice=STRONG_HIT_DICE * 2 + MISS_DICE * 3)
    assert "Miss" not in call


async def test_typed_one_off_answers_for_a_named_npc(gm):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    call = await gm.run_command("call", "3d10 vs 5", "Thug")
    await gm.run_command("gt", "3d10 vs 5", character="Thug")
    assert "Complete" in call
