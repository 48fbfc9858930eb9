"""A full session of both games on the installed command, with a restart after the first roll."""

from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.table_driver import KEYCAP_1, TableDriver, list_character_names


async def test_full_session_of_both_games(discord):
    table = TableDriver(discord)
    ann, bo, gm = table.ann, table.bo, table.gm
    async with discord.run_bot(TENFOLD_COMMAND):
        await ann.run_command("character new", "Gregory", "GT", "DEX 65")
        card = await table.roll_gt("dex vs 3", (8, 2, 3, 5, 1, 9))
        assert card.title == "3 successes"

    async with discord.run_bot(TENFOLD_COMMAND):
        await bo.send_reaction(card, KEYCAP_1)
        await table.discord.wait_for_handlers()
        assert (card.title, table.burned_points) == ("3 successes", 0)
        await ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "DEX 64")
        await ann.send_reaction(card, KEYCAP_1)
        await table.discord.wait_for_handlers()
        assert (card.title, table.burned_points) == ("4 successes", 1)

        pool_card = await table.roll_gt("6d10 vs 5", (9, 9, 4, 2, 2, 9))
        await ann.send_reaction(pool_card, KEYCAP_1)
        await table.wait_for_text(pool_card, "DEX 63")

        # Bo has no sheet, so he names the stat in a modal before he can burn.
        card = await table.roll_gt("6d10 vs 5", (9, 9, 4, 2, 2, 9), reaction_count=0, user=bo)
        assert card.title == "3 successes"
        await bo.submit_modal(await bo.click_component(card, card.components[0]), "STR", "62")
        await discord.wait_until(lambda: card.reactions)
        await bo.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "STR 61")

        unburned_card = await table.roll_gt()
        error_message = (await ann.run_command("session end")).message
        assert error_message.is_ephemeral
        assert "Only a GM" in error_message.text
        assert "Gregory" in (await gm.run_command("session end")).message.text
        await ann.send_reaction(unburned_card, KEYCAP_1)
        await table.wait_for_text(unburned_card, "session has ended")
        assert unburned_card.title == "3 successes"
        assert "**DEX 65** " in (await ann.run_command("character show")).message.text

        await bo.run_command("character new", "Melody", "TurboPulp", "Flair Great")
        for dice, outcome in {(6, 6): "Strong Hit", (6, 7): "Weak Hit", (7, 7): "Miss"}.items():
            discord.queue_dice(*dice)
            assert (await bo.run_command("roll", "flair")).message.title == outcome

        roll_count = len(table.rolls)
        for command, invalid_input in [("roll", "flair +banana"), ("gt", "6d10 vs banana")]:
            error_message = (await bo.run_command(command, invalid_input)).message
            assert error_message.is_ephemeral
            assert "banana" in error_message.text
            assert f"`/{command} " in error_message.text
        assert len(table.rolls) == roll_count
    assert discord.rejected_requests == []
    assert len(list_character_names(discord.database_path)) == 3
