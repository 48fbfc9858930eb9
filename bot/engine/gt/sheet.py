"""A GT character sheet."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import ClassVar

from msgspec import Struct, field, structs

from bot.engine import limits
from bot.engine.balances import Balances, EntryKind
from bot.engine.conditions import ALL_TARGETS
from bot.engine.errors import UserError
from bot.engine.gt.rules import Stat, Training
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import find_exact_name, find_similar_names, is_alphabetic_name
from bot.engine.parsing.sheet_merging import merge_sheets
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    COUNTERS_SECTION,
    NOTE_LABEL,
    SCORES_SECTION,
    SECOND_VALUE,
    Vocabulary,
)
from bot.engine.parsing.sheet_writer import (
    format_entry,
    format_labeled_list,
    format_name,
    quote_name,
)
from bot.engine.text import make_name_key, normalize_punctuation, normalize_whitespace, quote_text

STANDARD_STATS = {
    "STR": ("Strength",),
    "DEX": ("Dexterity",),
    "AGI": ("Agility",),
    "STA": ("Stamina",),
    "FOR": ("Fortitude",),
    "COM": ("Comeliness", "Composure"),
    "INT": ("Intelligence", "Intellect"),
    "WIS": ("Wisdom",),
    "PER": ("Perception",),
    "CHA": ("Charisma",),
    "WIL": ("Willpower", "Will"),
    "PSY": ("Psyche", "Psychic"),
}
STAT_ABBREVIATIONS = {
    make_name_key(name): abbreviation
    for abbreviation, full_names in STANDARD_STATS.items()
    for name in (abbreviation, *full_names)
}
SKILLS_SECTION = "skills"
SPECIALIST_PATTERN = re.compile(
    r"(?i)spec\.?|spe?[cs][aei]{0,3}l+(?:[isz]{1,3}(?:ts?|ed|ation)|i?t(?:y|ies))?"
    r"|x2|(?:2|two) slots"
)
TRAINED_PATTERN = re.compile(r"(?i)trained|x1|(?:1|one) slot")
CATEGORY_PATTERN = re.compile(r"(?i)category|novice")
# Words that describe a training without being one of the game's.
PROFICIENCY_PATTERN = re.compile(
    r"(?i)expert|master|advanced|skilled|proficient|basic|beginner|good|great|untrained|related"
    r"|[-+]?\d+(?: slots?)?"
)
COMMON_STAT_PATTERN = re.compile(r"(?i)luck|sanity|speed|con|constitution|endurance|toughness|wits")
_VALUE_PATTERN = re.compile(
    "|".join(
        [r"(?i)-?\d+(?:[.,]\d+)?"]
        + [
            pattern.pattern.removeprefix("(?i)")
            for pattern in (SPECIALIST_PATTERN, TRAINED_PATTERN, CATEGORY_PATTERN)
        ]
    )
)
_SCORE_PATTERN = re.compile(
    r"(?:[^\W\d_]++(?: ?\([A-Za-z]{3}\))?[ :=-]*+"
    rf"(?:\d++(?:[.,]\d++|{SECOND_VALUE.pattern})?|\(\d++\))(?: / | )?)+\.?"
    r"|\d{2,} [^\W\d_]+"
)
_MIN_ROLLABLE_VALUE = 10
_MAX_USUAL_VALUE = 100


def parse_training(text: str) -> Training | None:
    patterns = {
        Training.SPECIALIST: SPECIALIST_PATTERN,
        Training.TRAINED: TRAINED_PATTERN,
        Training.NOVICE: CATEGORY_PATTERN,
    }
    return next((training for training in patterns if patterns[training].fullmatch(text)), None)


def _matches_score(text: str) -> bool:
    text = normalize_punctuation(text)
    return bool(_SCORE_PATTERN.fullmatch(text)) and (
        make_name_key(re.findall(r"[^\W\d_]+", text)[0]) in STAT_ABBREVIATIONS
    )


VOCABULARY = Vocabulary(
    sections={
        "stats": SCORES_SECTION,
        "attributes": SCORES_SECTION,
        "skills": SKILLS_SECTION,
        "skill": SKILLS_SECTION,
        "conditions": CONDITIONS_SECTION,
        "counters": COUNTERS_SECTION,
    },
    value_pattern=_VALUE_PATTERN,
    normalize_value=lambda text: parse_training(text) or text,
    matches_score=_matches_score,
    # In a title or a note, "for" and "will" are ordinary words, not FOR and WIL.
    is_builtin_name=lambda word: (
        make_name_key(word) in STAT_ABBREVIATIONS and word not in {"for", "For", "will", "Will"}
    ),
    default_list_section=SKILLS_SECTION,
    valueless_sections={CONDITIONS_SECTION},
    unescaped_words={"conditions", "counters", "x1", "specialties"},
)


@lru_cache(maxsize=1024)  # formatting a sheet checks each of its own stats
def find_misspelled_stat(text: str) -> str | None:
    """Return the standard stat that `text` resembles, if it is like `Dexterty 65`."""
    match = re.fullmatch(r"([^\W\d_]{3,20})[ :=]+\d{2,3}", text)
    if not match or COMMON_STAT_PATTERN.fullmatch(match[1]):
        return None
    similar_keys = find_similar_names(match[1], STAT_ABBREVIATIONS)
    return STAT_ABBREVIATIONS[similar_keys[0]] if similar_keys else None


def is_non_stat_number(name: str, value: int) -> bool:
    """Return whether a non-standard `name` and its `value` are not a stat, as in `Age 34`."""
    is_rollable = _MIN_ROLLABLE_VALUE <= value <= limits.MAX_STAT_VALUE
    is_note_label = NOTE_LABEL.fullmatch(name) and not COMMON_STAT_PATTERN.fullmatch(name)
    return bool(is_note_label) or not is_rollable


def is_ambiguous_stat(name: str, value: int) -> bool:
    """Return whether a non-standard stat could also be a typo, a quantity or prose."""
    words = name.split()
    return (
        value > _MAX_USUAL_VALUE
        or len(words) > 2
        or words[-1] in {"is", "am", "was", "has", "of", "in", "at"}
        or any(map(VOCABULARY.is_builtin_name, words))
        or bool(find_misspelled_stat(f"{name} {value}"))
    )


def format_stat(name: str, value: int) -> str:
    is_unambiguous = name in STANDARD_STATS or not (
        is_non_stat_number(name, value)
        or is_ambiguous_stat(name, value)
        or format_name(name, VOCABULARY) != name
    )
    return f"{name if is_unambiguous else quote_name(name)} {value}"


def normalize_stat_name(text: str) -> str:
    """Validate a stat name and return its stored form: DEX for Dexterity."""
    name = normalize_whitespace(normalize_punctuation(text))
    hint = "Use letters, as in `DEX 65` or `Luck 40`."
    limits.check_limit(limits.MAX_NAME_LENGTH, len(name), "characters in a stat's name", hint)
    if not is_alphabetic_name(name) or name.split()[0] == "and":
        raise UserError(f"{quote_text(name)} can't name a stat. {hint}")
    first_key, *other_keys = map(make_name_key, name.split())
    if other_keys and first_key in STAT_ABBREVIATIONS and other_keys[-1] in STAT_ABBREVIATIONS:
        raise UserError(f"{quote_text(name)} is two stats. Give each its number: `DEX 65, STR 47`.")
    return STAT_ABBREVIATIONS.get(make_name_key(name), name)


class Skill(Struct, frozen=True, omit_defaults=True):
    name: str
    training: Training = Training.TRAINED  # NOVICE marks a category
    covers: tuple[str, ...] = ()

    @property
    def detail(self) -> str:
        if self.training is Training.NOVICE:
            return ", ".join(format_name(name, VOCABULARY) for name in self.covers) or "category"
        return "specialist" if self.training is Training.SPECIALIST else ""

    def format_text(self) -> str:
        is_like_stat = find_misspelled_stat(self.name) or self.name.endswith(("slot", "slots"))
        name = quote_name(self.name) if is_like_stat else format_entry(self.name, VOCABULARY)
        is_like_training = len(self.covers) == 1 or any(
            map(PROFICIENCY_PATTERN.fullmatch, self.covers)
        )
        return name + (self.detail and f" ({'category: ' * is_like_training}{self.detail})")


class Condition(Struct, frozen=True):
    name: str
    stats: tuple[str, ...]  # stat names, or (ALL_TARGETS,)
    penalty: int  # in dice

    def affects_stat(self, stat: str) -> bool:
        return self.stats == (ALL_TARGETS,) or bool(find_exact_name(stat, self.stats))

    @property
    def effect(self) -> str:
        return f"-{self.penalty}d {', '.join(self.stats) or 'none'}"

    def format_text(self) -> str:
        # Quoting lets a custom stat parse after it has been removed from the sheet.
        is_all = self.stats == (ALL_TARGETS,)
        stats = (name if is_all or name in STANDARD_STATS else f'"{name}"' for name in self.stats)
        effect = structs.replace(self, stats=tuple(stats)).effect
        return f"{format_name(self.name, VOCABULARY)} ({effect})"


class Sheet(Struct, frozen=True, omit_defaults=True, tag="gt", dict=True):
    system: ClassVar[str] = "GT"

    stats: dict[str, int] = field(default_factory=dict)
    skills: tuple[Skill, ...] = ()
    notes: str = ""
    conditions: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        limits.check_limit(
            limits.MAX_STATS, len(self.stats), "stats on a sheet", limits.REMOVE_ENTRY_HINT
        )
        limits.check_limit(limits.MAX_SKILLS, len(self.skills), "skills on a sheet")
        limits.check_limit(limits.MAX_CONDITIONS, len(self.conditions), "Conditions on a sheet")

    @property
    def slot_count(self) -> int:
        return sum(2 if skill.training is Training.SPECIALIST else 1 for skill in self.skills)

    @cached_property
    def trainings(self) -> dict[str, Training]:
        """The training for each rollable skill. A listed skill overrides a category's entry."""
        explicit_trainings = {skill.name: skill.training for skill in self.skills}
        return {
            name: explicit_trainings.get(name, Training.NOVICE)
            for name in self._skill_names_by_key.values()
        }

    @cached_property
    def _skill_names_by_key(self) -> dict[str, str]:
        names_by_key = {make_name_key(skill.name): skill.name for skill in self.skills}
        for name in (name for skill in self.skills for name in skill.covers):
            names_by_key.setdefault(make_name_key(name), name)
        return names_by_key

    def list_names(self) -> Iterator[str]:
        yield from self.trainings

    def find_stat(self, text: str, balances: Balances) -> Stat | None:
        name = text if text in self.stats else find_exact_name(text, self.stats)
        return (
            Stat(name, self.stats[name], balances.get_total(EntryKind.BURN, name)) if name else None
        )

    def list_stats(self, balances: Balances) -> list[Stat]:
        return [
            Stat(name, value, balances.get_total(EntryKind.BURN, name))
            for name, value in self.stats.items()
        ]

    def list_stats_with_pool(self, pool: int, balances: Balances) -> list[Stat]:
        """Return the stats that roll `pool` dice after their Conditions."""
        return [
            Stat(name, value, balances.get_total(EntryKind.BURN, name))
            for name, value in self.stats.items()
            if value // 10 - self.get_penalty(name) == pool
        ]

    def list_penalties(self, stat: str) -> tuple[tuple[str, int], ...]:
        """Return the (name, penalty) of each Condition on `stat`. "" stands for an unnamed stat."""
        return tuple(
            (condition.name, condition.penalty)
            for condition in self.conditions
            if condition.affects_stat(stat)
        )

    def get_penalty(self, stat: str) -> int:
        return sum(penalty for _, penalty in self.list_penalties(stat)) if self.conditions else 0

    def with_stat(self, name: str, value: int) -> Sheet:
        limits.check_limit(limits.MAX_STAT_VALUE, value, "for a stat", "Try one like `DEX 65`.")
        return structs.replace(self, stats=self.stats | {name: value})

    def with_condition(self, condition: Condition) -> Sheet:
        return structs.replace(self, conditions=(*self.conditions, condition))

    def merge_with(self, previous: Sheet) -> Sheet:
        return merge_sheets(self, previous)

    def list_warnings(self, rules: HouseRules) -> list[str]:
        if 0 < rules.skill_slots < self.slot_count:
            return [f"Uses {self.slot_count} skill slots; this table allows {rules.skill_slots}."]
        return []

    def get_roll_fields(self) -> dict[str, str]:
        skills = {
            f"skill {skill.name}": f"({skill.detail or skill.training})" for skill in self.skills
        }
        conditions = {f"Condition {item.name}": f"({item.effect})" for item in self.conditions}
        return {name: str(value) for name, value in self.stats.items()} | skills | conditions

    def format_lines(self) -> list[str]:
        stats = ", ".join(format_stat(name, value) for name, value in self.stats.items())
        return [
            stats,
            format_labeled_list("Skills", (skill.format_text() for skill in self.skills)),
            format_labeled_list("Conditions", (item.format_text() for item in self.conditions)),
        ]
