"""`/correct`."""

from tests.support.samples import MISS_DICE, STRONG_HIT_DICE, TWO_OFFER_DICE


async def test_dice_stay_and_the_burn_is_refunded(gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    line = await gregory.run_command("correct", "vs 5")
    assert not line.is_ephemeral
    assert "refunded.\nWas DEX vs 7: **2 successes**\nNow DEX vs 5: **3 successes**" in line
    assert (card.title, "Corrected" in card, "DEX 65" in card) == ("3 successes", True, True)


async def test_refund_redraws_the_balance_on_the_characters_other_cards(gregory):
    earlier_card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE), 1)
    assert "DEX 64" in earlier_card
    await gregory.run_command("correct", "vs 5")
    assert "DEX 65" in earlier_card


async def test_another_number_of_dice_is_rejected(guild, gregory):
    await gregory.run_command("gt", "dex vs 7")
    before = await guild.dump_database()
    reply = await gregory.run_command("correct", "str vs 7")
    assert (reply.is_ephemeral, "void" in reply) == (True, True)
    assert await guild.dump_database() == before


async def test_trait_is_refunded_and_forward_stays_applied(melody):
    await melody.click(await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1")
    card = await melody.run_command("roll", "flair", dice=MISS_DICE)
    await melody.use_trait(card, "Pit fighter")
    await melody.run_command("correct", "daring")
    assert (card.title, "**Daring** 6 (Good 5 + 1 Forward)" in card) == ("Miss", True)
    assert "Traits ready: Pit fighter" in await melody.run_command("character show")


async def test_forward_that_was_taken_lasts_only_while_the_roll_is_a_strong_hit(melody):
    await melody.click(await melody.run_command("roll", "flair", dice=(5, 5)), "+1")
    await melody.run_command("correct", "daring")
    assert "+1 Forward" in await melody.run_command("character show")
    await melody.run_command("correct", "ferocity")
    assert "+1 Forward" not in await melody.run_command("character show")


async def test_special_skill_use_is_recounted(melody):
    await melody.run_command("roll", "occult")
    await melody.run_command("correct", "+1")
    assert "Occult: 1 of" in await melody.run_command("character show")
    await melody.run_command("correct", "flair")
    assert "Occult: 1 of" not in await melody.run_command("character show")


async def test_player_corrects_only_their_own_and_a_gm_any(gm, gregory, melody):
    first = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    second = await gregory.run_command("gt", "dex vs 8", dice=TWO_OFFER_DICE)
    assert "no character" in await melody.run_command("correct", "vs 2", "Gregory")
    await gm.run_command("correct", "vs 6", "Gregory")
    await gm.click(await gm.run_command("correct", "vs 4"), "Gregory: 1 success")
    assert (first.title, second.title) == ("4 successes", "2 successes")


async def test_secret_roll_stays_secret(guild, gregory):
    card = await gregory.run_command("gt", "dex vs 7", secret=True, dice=TWO_OFFER_DICE)
    public_count = len(guild.list_public_messages())
    assert (await gregory.run_command("correct", "vs 5")).is_ephemeral
    assert card.first_message.title == "3 successes"
    assert len(guild.list_public_messages()) == public_count


async def test_line_for_an_npc_gives_no_value_from_its_sheet(gm):
    await gm.run_command("character new", "Mole", "TurboPulp", "Flair Great, Daring Good")
    await gm.run_command("roll", "flair", dice=(6, 6))
    line = await gm.run_command("correct", "daring")
    assert "Was Flair: **Strong Hit**\nNow Daring: **Miss**" in line


async def test_every_roll_on_one_card_is_corrected(gregory):
    card = await gregory.run_command("gt", "2d10 vs 9 x3", dice=(5, 5, 5, 5, 5, 9))
    await gregory.run_command("correct", "vs 5")
    assert card.title == "6 successes in 3 rolls"


async def test_void_keeps_the_correction_of_a_roll_that_took_forward(gm, melody):
    card = await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE)
    await melody.click(card, "+1")
    await melody.run_command("correct", "daring")
    await gm.click(await gm.run_command("undo", void=True), "Melody")
    assert "**Daring**" in card


async def test_correct_gives_a_one_off_a_skill_from_the_sheet(melody):
    card = await melody.run_command("roll", "good", dice=(6, 6))
    reply = await melody.run_command("correct", "flair")
    assert card.title == "Strong Hit", reply


async def test_correct_gives_bare_dice_a_stat_from_the_sheet(gregory):
    card = await gregory.run_command("gt", "6d10 vs 7", dice=TWO_OFFER_DICE)
    reply = await gregory.run_command("correct", "dex glock 19 vs 7")
    assert "DEX + Glock 19" in card, reply


async def test_correct_keeps_the_forward_that_a_later_void_refunds(gm, melody):
    await melody.click(await melody.run_command("roll", "flair", dice=STRONG_HIT_DICE), "+1")
    await melody.run_command("roll", "flair", dice=MISS_DICE)
    await melody.run_command("correct", "daring")
    await gm.click(await gm.run_command("undo", void=True), "Melody: Miss")
    assert "+1 Forward" in await melody.run_command("character show")


async def test_correction_line_is_redacted_once_the_character_is_an_npc(guild, gm):
    await gm.run_command("gt", "dex 65 vs 7")
    await gm.click(await gm.run_command("character show"), "Make it an NPC")
    form = await gm.run_command("character edit")
    await gm.submit_modal(form, "DEX 65, AGI 68")
    await gm.run_command("condition add", "Possessed", "agi", 1)
    await gm.run_command("correct", "agi +1d vs 7")
    assert [m.text for m in guild.list_public_messages() if "AGI" in m or "Possessed" in m] == []


async def test_correction_of_a_secret_proxy_roll_keeps_special_uses(gm, melody):
    await gm.run_command("roll", "flair", secret=True, character="Melody")
    await gm.run_command("correct", "occult", "Melody")
    assert "Occult: 1 of" not in await melody.run_command("character show")


async def test_correction_reprices_no_older_reaction(gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.run_command("correct", "vs 8")
    await gregory.add_reaction(card, 1)
    assert (card.title, "DEX 64" in card) == ("1 success", True)


async def test_correct_reaches_the_second_roll_of_an_npc_card_by_name(gm):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gm.run_command("character copy", "Thug", "Guard", 2)
    call = await gm.run_command("call", "3d10 vs 9", "guards")
    await gm.click(call, "NPCs", dice=[5] * 6)
    reply = await gm.run_command("correct", "vs 5", "Guard 1")
    assert "3 successes" in call, reply


async def test_hint_about_an_existing_reaction_follows_an_undo_and_not_a_correction(gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    assert "twice" not in card
    await gregory.run_command("undo")
    assert "If a number is lit, tap it twice" in card
    card = await gregory.run_command("gt", "dex vs 6", dice=TWO_OFFER_DICE)
    await gregory.run_command("correct", "vs 7")
    assert ("Burn 1" in card, "twice" in card) == (True, False)
