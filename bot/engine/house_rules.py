"""Rule options that each table configures."""

from msgspec import Struct


class HouseRules(Struct, frozen=True, omit_defaults=True):
    special_skills: tuple[str, ...] = ("Drudgery",)
    special_uses: int = 3
    literal_failures: bool = False
    skill_slots: int = 0  # 0 means unlimited
    buttons: bool = False  # offer burns as buttons even where reactions are available
