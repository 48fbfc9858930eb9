"""A TurboPulp character sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct, field, structs

from bot.engine import limits
from bot.engine.balances import Balances, EntryKind
from bot.engine.conditions import ALL_TARGETS
from bot.engine.house_rules import HouseRules
from bot.engine.parsing.name_matching import find_similar_names
from bot.engine.parsing.sheet_merging import merge_sheets
from bot.engine.parsing.sheet_syntax import (
    CONDITIONS_SECTION,
    COUNTERS_SECTION,
    MAX_SCORE_LENGTH,
    SCORES_SECTION,
    Vocabulary,
)
from bot.engine.parsing.sheet_writer import (
    format_entry,
    format_labeled_list,
    format_name,
    quote_name,
)
from bot.engine.text import make_name_key
from bot.engine.turbopulp.rules import (
    CORE_SKILLS,
    KNOWN_SPECIAL_SKILLS,
    RANKS,
    SPREADS,
    Rank,
    format_ranks,
)

EXPERIENCE_SECTION = "experience"
SPECIAL_SECTION = "special"
TRAITS_SECTION = "traits"
RAISED_IN_PLAY = "raised in play"

_SKILL = "|".join([*CORE_SKILLS, *KNOWN_SPECIAL_SKILLS])
_RANK_NAME = f"(?:{'|'.join(RANKS)})"
_NUMBER = r"\d++(?:\.0+)?"
# A rank's name, its score, or both: "Great (6)", "6 (Great)", "Great/6".
_RANK = (
    rf"{_RANK_NAME}(?: ?\({_NUMBER}\)|[ /]{_NUMBER})?"
    rf"|{_NUMBER}(?: ?\({_RANK_NAME}\)|(?:[ /]| - ){_RANK_NAME})?"
)
_RAISED = rf"(?: \({RAISED_IN_PLAY}\))?"
_RANKED_NAME = rf"(?:{_SKILL}|experience)"
_SCORE = re.compile(
    rf"(?i)(?:{_RANKED_NAME}(?: is(?= ))?[ :=–—-]*+(?:{_RANK}|\((?:{_RANK})\)){_RAISED} ?)+\.?"
    rf"|(?:{_RANK})[ :]+(?:at |in )?{_RANKED_NAME}\.?"
)
_NAME = r"(?P<name>[^\W\d_][^\d:=(]*?)"
_NAME_AND_RANK_PATTERNS = [
    re.compile(rf"(?i){_NAME}(?: is)?[ :=–—-]+(?P<rank>(?:{_RANK}|\((?:{_RANK})\)){_RAISED})\.?"),
    re.compile(rf"(?i)(?P<rank>{_RANK_NAME})[ :]+(?:at |in )?{_NAME}"),
]


def _normalize_rank(text: str) -> str:
    """Return the score of a rank's name, or else `text`."""
    return str(RANKS[text.title()].value) if text.title() in RANKS else text


VOCABULARY = Vocabulary(
    sections={
        "experience": EXPERIENCE_SECTION,
        "experience rank": EXPERIENCE_SECTION,
        "exp": EXPERIENCE_SECTION,
        "skills": SCORES_SECTION,
        "special": SPECIAL_SECTION,
        "special skills": SPECIAL_SECTION,
        "special skill": SPECIAL_SECTION,
        "traits": TRAITS_SECTION,
        "trait": TRAITS_SECTION,
        "conditions": CONDITIONS_SECTION,
        "condition": CONDITIONS_SECTION,
        "counters": COUNTERS_SECTION,
    },
    value_pattern=re.compile(_RANK, re.I),
    normalize_value=_normalize_rank,
    matches_score=lambda text: bool(_SCORE.fullmatch(text)),
    is_builtin_name=lambda word: bool(re.fullmatch(_SKILL, word, re.I)),
    default_list_section=TRAITS_SECTION,
    valueless_sections={TRAITS_SECTION, CONDITIONS_SECTION},
    phrase_sections={TRAITS_SECTION},
    scalar_sections={EXPERIENCE_SECTION},
    unescaped_words={"counters"},
    abbreviations={skill[:3].lower() for skill in CORE_SKILLS},
)


def split_rank(text: str) -> tuple[str, str] | None:
    """Split `Sorcery Fair` or `Fair Sorcery` into the name and the rank's text."""
    patterns = _NAME_AND_RANK_PATTERNS if len(text) <= MAX_SCORE_LENGTH else []
    match = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)
    return match and (match["name"], match["rank"])


def is_ambiguous_trait(text: str) -> bool:
    """Return whether `text` could be a skill and its rank, unlike `Good Samaritan`."""
    name, rank = split_rank(text) or ("", "")
    if not name or " the" in name:
        return False
    has_trailing_rank = text.startswith(name) and (rank[0].isupper() or ":" in text)
    return has_trailing_rank or bool(find_similar_names(name, _SKILL.split("|")))


def _format_trait(trait: str) -> str:
    continues_phrase = trait[0].islower() and " " in trait  # like the end of "Tall, dark and rich"
    is_ambiguous = continues_phrase or is_ambiguous_trait(trait)
    return quote_name(trait) if is_ambiguous else format_entry(trait, VOCABULARY)


class Condition(Struct, frozen=True):
    name: str
    skills: tuple[str, ...]  # skill names, or (ALL_TARGETS,)
    penalty: int

    def affects_skill(self, skill: str) -> bool:
        affected_keys = map(make_name_key, self.skills)
        return self.skills == (ALL_TARGETS,) or make_name_key(skill) in affected_keys

    @property
    def effect(self) -> str:
        return f"-{self.penalty} {', '.join(self.skills) or 'none'}"

    def format_text(self) -> str:
        # Quoting lets a custom skill parse at a table whose house rules do not list it.
        builtin_skills = {ALL_TARGETS, *CORE_SKILLS, *KNOWN_SPECIAL_SKILLS}
        skills = tuple(skill if skill in builtin_skills else f'"{skill}"' for skill in self.skills)
        return (
            f"{format_name(self.name, VOCABULARY)} ({structs.replace(self, skills=skills).effect})"
        )


class Sheet(Struct, frozen=True, omit_defaults=True, tag="turbopulp"):
    system: ClassVar[str] = "TurboPulp"

    experience: Rank = Rank.POOR
    ranks: dict[str, Rank] = field(default_factory=dict)
    raised_in_play: frozenset[str] = frozenset()  # special skills that started at or below Poor
    traits: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    notes: str = ""

    def __post_init__(self) -> None:
        limits.check_limit(limits.MAX_TRAITS, len(self.traits), "Traits on a sheet")
        limits.check_limit(limits.MAX_CONDITIONS, len(self.conditions), "Conditions on a sheet")
        special_count = sum(skill not in CORE_SKILLS for skill in self.ranks)
        limits.check_limit(
            limits.MAX_SPECIAL_SKILLS,
            special_count,
            "special skills on a sheet",
            limits.REMOVE_ENTRY_HINT,
        )

    @property
    def rank_counts_above_poor(self) -> Counter[Rank]:
        return Counter(rank for rank in self.ranks.values() if rank > Rank.POOR)

    @property
    def is_complete(self) -> bool:
        return not self.unassigned_ranks

    @property
    def unassigned_ranks(self) -> list[Rank]:
        """The ranks of the spread that are assigned to no skill, highest first."""
        unassigned = list(SPREADS[self.experience])
        for rank in self.ranks.values():
            if rank in unassigned:
                unassigned.remove(rank)
        return unassigned

    def list_names(self) -> Iterator[str]:
        yield from self.ranks

    def list_skills(self, rules: HouseRules) -> list[str]:
        """Return the core skills, the table's special skills, and any others on the sheet."""
        skills_by_key = {
            make_name_key(skill): skill
            for skill in (*CORE_SKILLS, *rules.special_skills, *self.ranks)
        }
        return list(skills_by_key.values())

    def list_recognized_skills(self, rules: HouseRules) -> list[str]:
        return list(dict.fromkeys([*self.list_skills(rules), *KNOWN_SPECIAL_SKILLS]))

    def get_rank(self, skill: str) -> Rank | None:
        """An unlisted skill is Poor once the whole spread is assigned, and None until then."""
        return self.ranks.get(skill) or (Rank.POOR if self.is_complete else None)

    def list_unused_traits(self, balances: Balances) -> tuple[str, ...]:
        return tuple(
            trait for trait in self.traits if not balances.get_total(EntryKind.TRAIT, trait)
        )

    def with_ranks(self, ranks: dict[str, Rank]) -> Sheet:
        return structs.replace(self, ranks=self.ranks | ranks)

    def with_condition(self, condition: Condition) -> Sheet:
        return structs.replace(self, conditions=(*self.conditions, condition))

    def merge_with(self, previous: Sheet) -> Sheet:
        return merge_sheets(self, previous)

    def list_warnings(self, rules: HouseRules) -> list[str]:
        """Return a warning for each deviation from the spread or the special skill rules."""
        extra_ranks = self.rank_counts_above_poor - Counter(SPREADS[self.experience])
        deviations = [f"an extra {format_ranks(extra_ranks.elements())}"] if extra_ranks else []
        if extra_ranks and self.unassigned_ranks:
            deviations.append(f"no {format_ranks(self.unassigned_ranks)}")
        deviations += [
            f"{skill} below Poor" for skill, rank in self.ranks.items() if rank < Rank.POOR
        ]
        warnings = [
            f"{skill} starts above Poor, which takes LifePaths that touch the setting's secrets."
            for skill, rank in self.ranks.items()
            if rank > Rank.POOR and skill not in CORE_SKILLS and skill not in self.raised_in_play
        ]
        prefix = f"Departs from the spread for {self.experience.label} experience"
        return [f"{prefix}: {'; '.join(deviations)}.", *warnings] if deviations else warnings

    def get_roll_fields(self) -> dict[str, str]:
        return {
            "Experience": self.experience.label,
            **{skill: rank.label for skill, rank in self.ranks.items()},
            **{f"Trait {trait}": "" for trait in self.traits},
            **{
                f"Condition {condition.name}": f"({condition.effect})"
                for condition in self.conditions
            },
        }

    def format_lines(self) -> list[str]:
        def format_skill(skill: str) -> str:
            suffix = f" ({RAISED_IN_PLAY})" if skill in self.raised_in_play else ""
            return f"{skill} {self.ranks[skill].label}{suffix}"

        best_first = sorted(self.ranks, key=lambda skill: -self.ranks[skill])
        conditions = (condition.format_text() for condition in self.conditions)
        return [
            f"Experience: {self.experience.label}",
            ", ".join(format_skill(skill) for skill in best_first if skill in CORE_SKILLS),
            format_labeled_list(
                "Special", (format_skill(skill) for skill in best_first if skill not in CORE_SKILLS)
            ),
            format_labeled_list("Traits", map(_format_trait, self.traits)),
            format_labeled_list("Conditions", conditions),
        ]
