"""Who the recap credits, and its CSV's times."""

import time

import pytest

from tests.support.samples import MISS_DICE, ONE_OFFER_DICE, STRONG_HIT_DICE


async def test_recap_counts_a_session_of_only_other_dice(gm, ann):
    for _ in range(2):
        await ann.run_command("dice", "d20")
    recap = await gm.run_command("session end")
    assert "**Ann**: 2 rolls" in recap
    assert "No rolls" not in recap


async def test_renamed_character_has_one_entry(gm, gregory):
    await gregory.run_command("gt", "dex vs 5")
    await gregory.submit_modal(await gregory.run_command("character edit"), "Name: Rex\nDEX 65")
    await gregory.run_command("gt", "dex vs 5")
    recap = await gm.run_command("session end")
    assert "**Rex**: 2 rolls" in recap
    assert "Gregory" not in recap


async def test_deleted_character_keeps_its_rolls_and_burns(gm, gregory):
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), 1)
    await gregory.click(await gregory.run_command("character delete", "Gregory"), "Delete")
    recap = await gm.run_command("session end")
    assert "**Gregory**: 1 roll" in recap
    assert "🔥 1 burned" in recap


@pytest.mark.parametrize(
    ("dice", "expected_line", "absent_emoji"),
    [(MISS_DICE, "💀 [Miss]", "🏆"), (STRONG_HIT_DICE, "🏆 [Strong Hit]", "💀")],
)
async def test_only_a_hit_gets_the_trophy(gm, melody, dice, expected_line, absent_emoji):
    await melody.run_command("roll", "flair", dice=dice)
    recap = await gm.run_command("session end")
    assert expected_line in recap
    assert absent_emoji not in recap


async def test_csv_times_are_in_a_spreadsheets_format(gm, melody, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_799_350_200.5)
    await melody.run_command("roll", "flair")
    await melody.run_command("condition add", "Wounded", "all")
    rows = await (await gm.run_command("session end")).read_csv_rows()
    assert [row["time (UTC)"] for row in rows] == ["2027-01-07 19:30:00"] * 2


async def test_equal_outcomes_get_no_skull(gm, melody):
    for dice in ((1, 1), (2, 5)):
        await melody.run_command("roll", "flair", dice=dice)
    recap = await gm.run_command("session end")
    assert ("🏆" in recap, "💀" in recap) == (True, False)


async def test_outcome_counts_agree_in_number(gm, melody):
    for dice in (STRONG_HIT_DICE, STRONG_HIT_DICE, MISS_DICE):
        await melody.run_command("roll", "flair", dice=dice)
    assert "2 Strong Hits (67%), 1 Miss (33%)" in await melody.run_command("stats")
    assert "(2 Strong Hits, 1 Miss)" in await gm.run_command("session end")
