import pytest

from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, WEAK_HIT_DICE


async def test_full_session(guild, gm, bo):
    await gm.run_command("table settings", "occult", 1)
    reply = await bo.run_command("character new", "Melody", "TurboPulp")
    reply = await bo.click(reply, "Poor")
    assert "Style and persuasion" in str(reply.components)
    for skill in ("Flair", "Daring", "Ferocity"):
        reply = await bo.click(reply, skill)
    assert reply.is_ephemeral
    assert "**Flair** · Great 6" in reply
    assert "**Occult** · Poor 3" in reply
    modal = await bo.click(reply, "Edit")
    await bo.submit_modal(modal, modal.modal_inputs[0]["value"] + "\nTraits: Pit fighter")

    strong_hit_card = await bo.run_command("roll", "flair # off the chandelier", dice=(6, 6))
    assert strong_hit_card.title == "Strong Hit"
    assert "off the chandelier" in strong_hit_card
    await bo.click(strong_hit_card, "+1 Forward")
    assert "Forward taken" in strong_hit_card

    await bo.click(await bo.run_command("condition add", "Wounded"), "Daring", "Ferocity")
    assert "Wounded" in guild.list_public_messages()[-1]
    miss_card = await bo.run_command("roll", "daring +2", dice=(8, 9))
    assert miss_card.title == "Miss"
    assert "**Daring** 7 (Good 5 + 1 Forward − 1 Wounded + 2)" in miss_card
    await bo.use_trait(miss_card, "Pit fighter")
    assert miss_card.title == "Weak Hit"

    assert "Use 1 of 1 this chapter" in await bo.run_command("roll", "occult", dice=MISS_DICE)
    over_limit_card = await bo.run_command("roll", "occult", dice=MISS_DICE)
    assert "Over the limit" in over_limit_card
    assert over_limit_card.labels == []
    await gm.run_command("session scene")
    trait_menu = await bo.click(
        await bo.run_command("roll", "flair", dice=MISS_DICE), "Use a Trait"
    )
    assert (trait_menu.is_ephemeral, trait_menu.labels) == (True, ["Pit fighter", "Cancel"])

    await bo.run_command("condition clear", "wound")
    recap = await gm.run_command("session end", chapter=True)
    assert "**Melody**: 5 rolls (3 Misses, 1 Strong Hit, 1 Weak Hit)" in recap
    assert "Use 1 of 1" in await bo.run_command("roll", "occult")
    assert "**Daring** 5 (Good)\n" in await bo.run_command("roll", "daring")


@pytest.mark.parametrize(
    ("dice", "expected_title"), [((6, 6), "Strong Hit"), ((6, 7), "Weak Hit"), ((7, 7), "Miss")]
)
async def test_outcomes_at_rank_great(melody, dice, expected_title):
    assert (await melody.run_command("roll", "flair", dice=dice)).title == expected_title


async def test_user_without_a_sheet_is_prompted_for_a_rank_once(ann):
    prompt = await ann.run_command("roll", "flair")
    assert prompt.is_ephemeral
    card = await ann.click(prompt, "Great", dice=(6, 7))
    assert (card.title, card.is_ephemeral) == ("Weak Hit", False)
    assert (await ann.run_command("roll", "fla", dice=(6, 6))).title == "Strong Hit"
    assert "/character edit" in await ann.run_command("roll", "flair good")


async def test_new_character_can_extend_the_improvised_sheet(guild, ann):
    await ann.run_command("roll", "flair great")
    prompt = await ann.run_command("character new", "Melody", "TurboPulp", "Daring Good")
    sheet = (await ann.click(prompt, "Build on it")).first_message
    assert "**Flair** · Great" in sheet
    assert "**Daring** · Good" in sheet
    assert await guild.count_rows("characters") == 1


async def test_forward_persists_through_errors_one_offs_and_session_end(gm, melody):
    await melody.click(
        await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1 Forward"
    )
    assert "banana" in await melody.run_command("roll", "flair +1 +banana")
    card = await melody.run_command("roll", "great", dice=STRONG_HIT_DICE)
    assert card.title == "Strong Hit"
    assert "Forward" not in card
    await melody.run_command("odds", "flair")
    await gm.run_command("session end")
    assert "+ 1 Forward" in await melody.run_command("roll", "tinkering", dice=MISS_DICE)
    card = await melody.run_command("roll", "tinkering", dice=MISS_DICE)
    assert card.title == "Miss"
    assert "Forward" not in card


async def test_forward_is_taken_once_and_only_before_the_next_roll(melody):
    first_card = await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE)
    lapsed_button = first_card.components[0]
    second_card = await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE)
    assert first_card.labels == []
    assert "latest roll only" in await melody.send_component_interaction(lapsed_button)
    button = second_card.components[0]
    await melody.click(second_card, "+1 Forward")
    await melody.send_component_interaction(button)
    assert "7 (Great 6 + 1 Forward)" in await melody.run_command("roll", "flair")


async def test_roll_accepts_one_trait_and_an_upgraded_strong_hit_offers_forward(melody):
    card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    second_menu = await melody.click(card, "Use a Trait")
    await melody.use_trait(card, "Pit fighter")
    await melody.click(second_menu, "Speaks with the dead")
    assert card.title == "Weak Hit"
    weak_hit_card = await melody.run_command("roll", "flair", dice=WEAK_HIT_DICE)
    trait_menu = await melody.click(weak_hit_card, "Use a Trait")
    assert trait_menu.labels == ["Speaks with the dead", "Cancel"]
    await melody.click(trait_menu, "Speaks")
    assert (weak_hit_card.title, weak_hit_card.labels) == ("Strong Hit", ["+1 Forward"])


async def test_trait_applies_only_to_the_latest_roll(melody):
    earlier_card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    trait_menu = await melody.click(earlier_card, "Use a Trait")
    await melody.run_command("roll", "flair")
    assert "latest roll only" in await melody.click(trait_menu, "Pit fighter")
    assert (earlier_card.title, earlier_card.labels) == ("Miss", [])


async def test_trait_does_not_apply_to_a_roll_from_an_earlier_scene(gm, melody):
    card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    trait_menu = await melody.click(card, "Use a Trait")
    await gm.run_command("session scene")
    assert card.labels == []
    assert "earlier scene" in await melody.click(trait_menu, "Pit fighter")
    assert card.title == "Miss"
    assert "Traits ready: Pit fighter, Speaks" in await melody.run_command("character show")


async def test_session_end_refreshes_traits_but_not_special_skill_uses(gm, melody):
    await melody.use_trait(
        await melody.run_command("roll", "psionics", dice=MISS_DICE), "Pit fighter"
    )
    await gm.run_command("session end")
    card = await melody.run_command("roll", "psionics", dice=MISS_DICE)
    assert "Use 2 of 3" in card
    assert "Pit fighter" in (await melody.click(card, "Use a Trait")).labels
    card = await melody.run_command("roll", "drudgery", dice=MISS_DICE)
    assert card.title == "Miss"
    assert "Use " not in card


async def test_table_can_define_special_skills(gm, melody):
    await gm.run_command("table settings", "Dream Walking, Sorcery")
    assert "**Dream Walking** 3 (Poor)" in await melody.run_command("roll", "dream")


async def test_fair_prompts_between_rank_and_flair(melody):
    card = await melody.click(await melody.run_command("roll", "fair"), "A one-off")
    assert "**One-off** 4 (Fair)" in card


async def test_advance_raises_experience_or_swaps_two_ranks(melody):
    reply = await melody.click(await melody.run_command("character advance"), "Rise to Fair")
    assert "**Tinkering** · Fair" in await melody.click(reply, "Tinkering")
    reply = await melody.click(await melody.run_command("character advance"), "Swap")
    swapped_sheet = await melody.click(reply, "Flair", "Audacity")
    assert "**Audacity** · Great" in swapped_sheet
    assert "Departs" not in swapped_sheet


async def test_nonstandard_sheet_is_saved_with_warnings(bo):
    sheet = await bo.run_command("character new", "M", "TurboPulp", "Flair Superb, Occult Good")
    assert "Departs from the spread" in sheet
    assert "Occult starts above Poor" in sheet


async def test_conditions_autocomplete_and_apply_only_to_their_skills(melody):
    choices = await melody.autocomplete("condition add", "skills", "daring, fl")
    assert choices[0]["value"].startswith("daring, ")
    await melody.run_command("condition add", "Shaken", "daring, flair", -2)
    assert "− 2 Shaken" in await melody.run_command("roll", "flair")
    card = await melody.run_command("roll", "ferocity", dice=MISS_DICE)
    assert card.title == "Miss"
    assert "Shaken" not in card
    assert [
        choice["value"] for choice in await melody.autocomplete("condition clear", "name", "")
    ] == ["Shaken"]


async def test_cancelling_a_prompt_stores_nothing(guild, ann):
    prompt = await ann.run_command("character new", "Melody", "TurboPulp")
    assert "Cancelled" in await ann.click(prompt, "Cancel")
    assert await guild.count_rows("characters") == await guild.count_rows("tables") == 0
