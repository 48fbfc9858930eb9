"""Generates character sheet text, of a typical size or of the maximum size."""

from itertools import islice, product

from bot.engine import limits

_SYLLABLES = (["bar", "kel", "mor", "tan", "vul"], "aeiou", ["dix", "nok", "rum", "zet"])
_WORDS = ["".join(syllables).capitalize() for syllables in product(*_SYLLABLES)]
_NOTE_SENTENCE = "Owes the quartermaster a favour. "


def make_names(count, suffix=""):
    return [f"{word} {suffix}".strip() for word in islice(_WORDS, count)]


def make_random_sheet_text(system, rng):
    if system == "GT":
        stats = ["DEX", *rng.sample(["STR", "AGI", "STA", "INT", "WIS", "PER"], rng.randint(2, 6))]
        scores = ", ".join(f"{stat} {rng.randint(20, 89)}" for stat in stats)
        return f"{scores}\nSkills: {', '.join(rng.sample(_WORDS, rng.randint(1, 8)))}"
    good_skill, fair_skill = rng.sample(["Audacity", "Daring", "Ferocity", "Tinkering"], 2)
    traits = ", ".join(rng.sample(_WORDS, rng.randint(1, 4)))
    return f"Flair Great, {good_skill} Good, {fair_skill} Fair\nTraits: {traits}"


def make_scenario_sheet_text(system, *, is_max_size):
    """Scenario requires DEX 69, Glock 19, Flair, a Trait, and capacity for one more Condition."""
    if system == "GT":
        stat_count, skill_count = (
            (limits.MAX_STATS - 1, limits.MAX_SKILLS - 1) if is_max_size else (3, 3)
        )
        stats = ["DEX 69", *(f"{name} 47" for name in make_names(stat_count))]
        skills = ["Glock 19 (specialist)", *make_names(skill_count, "handling")]
        text = f"{', '.join(stats)}\nSkills: {', '.join(skills)}"
    else:
        traits = make_names(limits.MAX_TRAITS if is_max_size else 2, "of the far north")
        text = f"Flair Great, Daring Good, Ferocity Fair\nTraits: {', '.join(traits)}"
        if is_max_size:
            specials = (f"{name} Poor" for name in make_names(limits.MAX_SPECIAL_SKILLS))
            conditions = (
                f"{name} (-1 Daring)" for name in make_names(limits.MAX_CONDITIONS - 1, "fever")
            )
            text += f"\nSpecial: {', '.join(specials)}\nConditions: {', '.join(conditions)}"
    # 300 characters are reserved for the name and for the scenario's edits.
    available_length = limits.MAX_SHEET_LENGTH - len(text) - 300
    sentence_count = available_length // len(_NOTE_SENTENCE) if is_max_size else 1
    return f"{text}\nNotes: {_NOTE_SENTENCE * sentence_count}"
