"""Building a new character on an existing sheet."""

import pytest
from msgspec import structs

from bot.engine import gt

from .support import DEFAULT_RULES, GT, TURBOPULP, capture_prompt, make_sheet, run_with_replies

FULL_SHEETS = {
    GT.name: make_sheet(
        GT,
        "DEX 65; Skills: Running, Army (category: swimming); Conditions: Hurt (all); Notes: Tall",
    ),
    TURBOPULP.name: make_sheet(
        TURBOPULP,
        "Experience: Fair; Flair Great, Daring Good, Ferocity Fair; "
        "Special: Occult Fair (raised in play); Traits: Sly; Conditions: Hurt (all); Notes: Tall",
    ),
}


@pytest.mark.parametrize(
    ("game", "field_name"),
    [
        pytest.param(game, field.name, id=f"{game.name}-{field.name}")
        for game in (GT, TURBOPULP)
        for field in structs.fields(game.empty_sheet)
    ],
)
def test_merging_keeps_every_field(game, field_name):
    full, empty = FULL_SHEETS[game.name], game.empty_sheet
    expected = getattr(full, field_name)
    assert expected != getattr(empty, field_name), f"Set {field_name} in FULL_SHEETS"
    for current, previous in [(empty, full), (full, empty), (full, full)]:
        assert getattr(current.merge_with(previous), field_name) == expected


@pytest.mark.parametrize(
    ("game", "text", "expected"),
    [
        (
            GT,
            "DEX 70, STR 47; Skills: running (specialist); Notes: Old",
            "DEX 70, STR 47; Skills: running (specialist), Army (category: swimming); "
            "Conditions: Hurt (all); Notes: Old\nTall",
        ),
        (
            TURBOPULP,
            "Experience: Good; Flair Good; Traits: Bold; Conditions: Wet (none)",
            "Experience: Good; Flair Good, Daring Good, Ferocity Fair; "
            "Special: Occult Fair (raised in play); Traits: Bold, Sly; "
            "Conditions: Wet (none), Hurt (all); Notes: Tall",
        ),
    ],
    ids=["GT", "TurboPulp"],
)
def test_merging_combines_entries_and_prefers_the_new_sheet(game, text, expected):
    assert make_sheet(game, text).merge_with(FULL_SHEETS[game.name]) == make_sheet(game, expected)


def test_the_gt_builder_keeps_every_field():
    class ExtendedSheet(gt.Sheet, frozen=True):
        extra_field: int = 0

    initial_sheet = ExtendedSheet(**structs.asdict(FULL_SHEETS[GT.name]), extra_field=1)

    def build_sheet(answers):
        return GT.build_sheet("Greg", initial_sheet, DEFAULT_RULES, answers)

    values = [field.value for field in capture_prompt(run_with_replies, build_sheet).fields]
    assert run_with_replies(build_sheet, values) == initial_sheet


def test_the_turbopulp_builder_keeps_every_field():
    initial_sheet = FULL_SHEETS[TURBOPULP.name]
    built_sheet = run_with_replies(
        lambda answers: TURBOPULP.build_sheet("Mel", initial_sheet, DEFAULT_RULES, answers), "Fair"
    )
    assert built_sheet == initial_sheet
