"""Sheets and dice that several test modules share."""

GREGORY_SHEET = (
    "DEX 65, STR 47; Skills: Glock 19 (specialist), Running, Military Training (swimming, sneaking)"
)
MELODY_SHEET = "Flair Great, Daring Good, Ferocity Fair; Traits: Pit fighter, Speaks with the dead"

ONE_OFFER_DICE = (8, 2, 3, 5, 1, 9)  # at difficulty 3: 3 successes, or 4 for 1 point
TWO_OFFER_DICE = (7, 6, 5, 4, 2, 2)  # at difficulty 7: 1 success, 2 for 1 point, 3 for 3 points
STRONG_HIT_DICE, WEAK_HIT_DICE, MISS_DICE = (1, 1), (1, 10), (10, 10)
