"""`/history`, `/stats`, `/odds` and `/dice`."""

import io
import re

import pytest
from PIL import Image

from tests.support.samples import ONE_OFFER_DICE, TWO_OFFER_DICE


async def test_history_paginates_in_both_directions(gregory):
    for number in range(20):
        await gregory.run_command("gt", f"dex vs 5 # n{number}")

    def list_note_numbers(page):
        return [int(number) for number in re.findall(r"💬 n(\d+)", page.text)]

    page = await gregory.run_command("history")
    note_numbers = list_note_numbers(page)
    while "Older" in page.labels:
        page = await gregory.click(page, "Older")
        note_numbers += list_note_numbers(page)
    assert note_numbers == list(range(19, -1, -1))
    assert list_note_numbers(await gregory.click(page, "Newer")) == note_numbers[8:16]


async def test_history_filters_by_character_and_session(gm, gregory, melody):
    await gm.run_command("session start", "The Heist")
    await gregory.run_command("gt", "dex vs 5 # first")
    await gm.run_command("session end")
    await gregory.run_command("gt", "dex vs 5 # second")
    await melody.run_command("roll", "flair # third")
    for filters, expected in [
        ({"character": "greg"}, ["second", "first"]),
        ({"session": "heist"}, ["first"]),
        ({"session": "2", "character": "Melody"}, ["third"]),
    ]:
        assert (
            re.findall(r"💬 (\w+)", (await melody.run_command("history", **filters)).text)
            == expected
        )
    assert "from 1 to 2" in await melody.run_command("history", session="9")
    assert [choice["value"] for choice in await melody.autocomplete("history", "session", "")] == [
        "2",
        "1",
    ]


async def test_roll_with_a_deleted_card_can_be_burned_from_history(guild, gregory):
    card = await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    jump_url = card.message.message.jump_url
    guild.env.backend.delete_message(guild.channel.id, card.message.id)
    page = await gregory.run_command("history")
    assert f"[3 successes]({jump_url})" in page
    await gregory.click(await gregory.click(page, "Gregory"), "Burn 1 → 4 successes")
    assert guild.list_public_messages()[-1].title == "4 successes"
    assert "burned 1 DEX" in await gregory.run_command("history")


async def test_burn_that_cannot_be_published_is_refunded(guild, gregory):
    await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE)
    await guild.restart_bot()  # drops the interaction token, which edits without any permission
    ephemeral_card = await gregory.click(await gregory.run_command("history"), "Gregory")
    guild.env.inject_error("*", "/channels/*", status=403, times=None)
    assert "refunded" in await gregory.click(ephemeral_card, "Burn 1 → 4 successes")
    assert ephemeral_card.title == "3 successes"
    assert "**DEX 65** " in await gregory.run_command("character show")


@pytest.mark.parametrize(
    ("roll", "expected_texts"),
    [
        ("great", ["Strong Hit: 36.0%", "Weak Hit: 48.0%", "Miss: 16.0%"]),
        ("6d10 vs 5", ["92.7%"]),
        ("dex vs 9", ["Unaided: **52.7%**", "Burning up to 5"]),
        ("87 vs 9", ["Burning up to 7"]),
        ("50d10 vs 2", [">99.9%"]),
    ],
)
async def test_odds_include_text_and_a_chart(guild, gregory, roll, expected_texts):
    odds = await gregory.run_command("odds", roll)
    assert odds.is_ephemeral
    assert all(expected_text in odds for expected_text in expected_texts), odds
    assert Image.open(io.BytesIO(await odds.read_attachment())).width > 600
    assert "bar chart" in odds.message.attachments[0].description
    assert await guild.count_rows("rolls") == 0


async def test_odds_use_table_settings_and_store_nothing(guild, gm, ann):
    await gm.run_command("table settings", literal_failures=True)
    assert "10.4%" in await ann.run_command("odds", "3d10 vs 9")
    assert "36.0%" in await ann.click(await ann.run_command("odds", "flair"), "Great")
    assert "Unaided" in await ann.run_command("odds", "dex 65 vs 5")
    assert await guild.count_rows("characters") == 0


async def test_stats_count_faces_before_burns_and_report_fairness(gregory, bo):
    await gregory.add_reaction(await gregory.run_command("gt", "dex vs 3", dice=ONE_OFFER_DICE), 1)
    small_sample_reply = await bo.run_command("stats")
    assert "1s: 1 · 2s: 1 · 3s: 1 · 4s: 0" in small_sample_reply
    assert "1 point burned" in small_sample_reply
    assert "Too few dice" in small_sample_reply
    await bo.run_command("gt", "50d10 vs 5", dice=[1] * 50)
    assert "very uneven" in await bo.run_command("stats", bo.handle)
    await gregory.run_command("gt", "50d10 vs 5", dice=list(range(1, 11)) * 5)
    uniform_sample_reply = await bo.run_command("stats", gregory.handle)
    assert "56 dice" in uniform_sample_reply
    assert "look like fair dice" in uniform_sample_reply
    assert "expected" in uniform_sample_reply.message.attachments[0].description


@pytest.mark.parametrize(
    ("expression", "dice", "expected_total", "expected_text"),
    [
        ("2d6+1 # damage", (3, 4), "8", "(3 4) + 1"),
        ("4d6kh3", (1, 6, 5, 4), "15", "(~~1~~ 6 5 4)"),
        ("2d20kl1 - d4", (7, 15, 2), "5", "(7 ~~15~~) − (2)"),
        ("100d1000", [1000] * 100, "100000", "1000)"),
    ],
)
async def test_dice_command_evaluates_expressions(
    ann, expression, dice, expected_total, expected_text
):
    card = await ann.run_command("dice", expression, dice=dice)
    assert card.title == expected_total
    assert expected_text in card


async def test_history_gives_a_pool_of_dice_its_own_line(gregory):
    await gregory.run_command("gt", "3d10 vs 5", dice=(9, 5, 2))
    assert "3d10 vs 5\n🎲 9 5 2" in await gregory.run_command("history")


async def test_refund_of_an_unpublished_burn_keeps_the_published_one(guild, gregory):
    card = await gregory.run_command("gt", "dex vs 7", dice=TWO_OFFER_DICE)
    await gregory.add_reaction(card, 1)
    await guild.restart_bot()  # drops the interaction token
    for method in ("PATCH", "POST"):
        guild.env.inject_error(method, "/channels/*", status=403, code=50013)
    await gregory.add_reaction(card, 2)
    assert card.title == "2 successes"
    assert "DEX 64" in await gregory.run_command("character show")
