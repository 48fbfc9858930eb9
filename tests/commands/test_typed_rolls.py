"""Typed rolls reach the right game, and their prompts are answered by components."""

import pytest

from tests.support.samples import MELODY_SHEET


@pytest.mark.parametrize(
    ("command", "text", "expected_text"),
    [
        ("gt", "6d10 t6", "**DEX** vs 6"),
        ("gt", "6d10>=6f1", "**DEX** vs 6"),
        ("gt", "6W10 vs 6", "**DEX** vs 6"),
        ("gt", "dex vs 5 to clear the fence", "**DEX** vs 5\n💬 to clear the fence"),
        ("roll", "ferocity punch the ghoul", "**Ferocity** 4 (Fair)\n💬 punch the ghoul"),
        ("roll", "d20", "1d20"),
        ("roll", "6d10 vs 5", "**DEX** vs 5"),
        ("roll", "dex vs 5", "**DEX** vs 5"),
        ("roll", "6", "**One-off** 6"),
        ("odds", "dex vs 5", "Unaided"),
        ("odds", "flair", "Strong Hit: 36.0%"),
        ("call", "dex vs 5", "A call for GT"),
        ("call", "flair", "A call for TurboPulp"),
    ],
)
async def test_unambiguous_text_needs_no_prompt(gregory, command, text, expected_text):
    await gregory.run_command("character new", "Max", "TurboPulp", MELODY_SHEET)
    assert expected_text in await gregory.run_command(command, text)


@pytest.mark.parametrize(
    ("command", "text", "labels", "expected_text"),
    [
        ("gt", "dxe glock 19 vs 5", ["DEX"], "**DEX + Glock 19** vs 3"),
        ("gt", "glock vs 5", ["STR"], "**STR + Glock 19** vs 3"),
        ("gt", "dex sniper rifle vs 5", ["Untrained"], "vs 9 (5 + 4 untrained)"),
        ("roll", "dex", ["7"], "**DEX** vs 7"),
        ("roll", "6d10", ["A GT roll", "7"], "**DEX** vs 7"),
        ("roll", "6d10", ["Plain dice"], "6d10"),
        ("call", "flar", ["Flair"], "A call for TurboPulp\nFlair"),
        ("dice", "d20 adv", ["Roll 2d20kh1"], "2d20kh1"),
        ("dice", "4d6 drop lowest", ["Roll 4d6dl1"], "4d6dl1"),
    ],
)
async def test_ambiguous_text_stores_nothing_until_answered(
    guild, gregory, command, text, labels, expected_text
):
    dump_before = await guild.dump_database()
    reply = await gregory.run_command(command, text)
    for label in labels:
        assert reply.is_ephemeral
        assert await guild.dump_database() == dump_before
        reply = await gregory.click(reply, label)
    assert not reply.is_ephemeral
    assert expected_text in reply


@pytest.mark.parametrize("command", ["odds", "call"])
async def test_other_dice_are_referred_to_the_dice_command(ann, command):
    reply = await ann.run_command(command, "d20")
    assert reply.is_ephemeral
    assert "`/dice` rolls other dice" in reply


@pytest.mark.parametrize(("label", "difficulty"), [("Trained", 5), ("Specialist", 3)])
async def test_chosen_training_adds_the_skill_to_the_sheet(gregory, label, difficulty):
    await gregory.click(await gregory.run_command("gt", "dex sniper rifle vs 5"), label)
    card = await gregory.run_command("gt", "dex sniper rifle vs 5")
    assert f"**dex + sniper rifle** vs {difficulty}" in card.text.lower()


async def test_text_added_to_a_suggestions_label_counts(melody):
    choice, *_ = await melody.autocomplete("roll", "skill", "flair")
    assert choice["name"] != choice["value"]
    assert "8 (Great 6 + 2)" in await melody.run_command("roll", f"{choice['name']} +2")
    [choice] = await melody.autocomplete("character show", "name", "mel")
    assert (await melody.run_command("character show", choice["name"])).title == "Melody"


async def test_skill_is_not_assumed_poor_while_a_better_rank_is_unassigned(ann):
    for text in ("daring fair", "ferocity fair", "tinkering good"):
        await ann.run_command("roll", text)
    assert "6 (Great)" in await ann.click(await ann.run_command("roll", "flair"), "Great")


@pytest.mark.parametrize(("name", "typed_name"), [("Holt, Jr.", "Holt, Jr."), ("🦊 Zoë", "zoe")])
async def test_any_saved_name_can_be_called(gm, ann, name, typed_name):
    await ann.run_command("character new", name, "TurboPulp", MELODY_SHEET)
    assert f"Waiting for {name}" in await gm.run_command("call", "daring", typed_name)


async def test_title_of_two_sessions_prompts(gm, ann):
    for note in ("first", "second"):
        await gm.run_command("session start", "The Heist")
        await ann.run_command("dice", f"d6 # {note}")
        await gm.run_command("session end")
    page = await ann.click(await ann.run_command("history", session="The Heist"), "Session 1")
    assert "first" in page
    assert "second" not in page


async def test_menu_with_over_25_entries_paginates(gm, ann):
    for number in range(1, 31):
        await ann.run_command("dice", "d100", dice=[number])
    page = await gm.run_command("undo", void=True)
    assert page.labels[24:] == ["Ann: 6", "Next page", "Cancel"]
    page = await gm.click(page, "Next page")
    assert page.labels[:-2] == [f"Ann: {number}" for number in range(5, 0, -1)]
    await gm.click(page, "Ann: 1")
    assert "Void" in gm.guild.list_public_messages()[0]


@pytest.mark.parametrize(
    ("expression", "dice", "expected_title"),
    [
        ("3d6!", (6, 2, 3, 4), "15"),
        ("2d6 - -1", (3, 4), "8"),
        ("4d6d1", (1, 6, 5, 4), "15"),
        ("5d10 t8 f1", (8, 9, 10, 1, 5), "2 successes"),
        ("(2w6+1)*10", (3, 4), "80"),
        ("max(d8, d6) fireball", (3, 5), "5"),
        ("d20+5; 2d6", (10, 1, 2), "15, 3"),
        ("2#d6", (4, 5), "4, 5"),
    ],
)
async def test_dice_notation_is_evaluated_and_stored(guild, ann, expression, dice, expected_title):
    card = await ann.run_command("dice", expression, dice=dice)
    assert card.title == expected_title
    await guild.restart_bot()
    assert (await ann.click(await ann.run_command("history"), "Ann")).text == card.text


async def test_secret_dice_are_hidden_until_revealed(guild, gm, ann, bo):
    card = (await ann.run_command("dice", "d100 poison", secret=True, dice=[73])).first_message
    assert (card.title, card.is_ephemeral) == ("73", True)
    [notice] = guild.list_public_messages()
    assert "**Ann** rolled in secret" in notice
    assert "poison" not in await bo.run_command("history")
    assert "poison" in await gm.run_command("history")
    await ann.click(card, "Reveal")
    assert guild.list_public_messages()[-1].title == "73"
