"""A private card is redrawn only while its viewer may see what it shows."""

import pytest

from tests.support.samples import TWO_OFFER_DICE


@pytest.mark.parametrize("is_listed", [True, False])
async def test_card_of_a_removed_gm_is_not_redrawn(gm, gregory, bo, is_listed):
    await gm.run_command("table gm add", bo.handle)
    removed_gm, other_gm = (bo, gm) if is_listed else (gm, bo)
    own_card = await gregory.run_command("gt", "dex vs 7", secret=True, dice=TWO_OFFER_DICE)
    gms_card = await removed_gm.click(await removed_gm.run_command("history"), "Gregory")
    await gregory.click(own_card.messages[0], "Burn 1")
    assert gms_card.title == "2 successes"
    await other_gm.run_command("table gm remove", removed_gm.handle)
    await gregory.click(own_card.messages[0], "Burn 2")
    assert (own_card.messages[0].title, gms_card.title) == ("3 successes", "2 successes")
