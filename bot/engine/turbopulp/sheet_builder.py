"""Interactive assignment of a spread of ranks, for character creation and advancement."""

from collections import Counter

from msgspec import structs

from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.prompts import NAME_FIELD, Answers, ChoiceRequiredError, FormRequiredError, Option
from bot.engine.text import escape_markdown
from bot.engine.turbopulp.rules import CORE_SKILLS, SPREADS, Rank, format_ranks
from bot.engine.turbopulp.sheet import Sheet


def require_name(initial_sheet: Sheet, rules: HouseRules, answers: Answers) -> str:
    return answers.require_form(FormRequiredError("A new TurboPulp character", [NAME_FIELD]))[0]


def build_sheet(name: str, initial_sheet: Sheet, rules: HouseRules, answers: Answers) -> Sheet:
    options = (
        Option(
            rank.name, rank.label + " (the usual start)" * (rank is Rank.POOR), format_ranks(spread)
        )
        for rank, spread in SPREADS.items()
    )
    prompt_text = (
        f"How experienced is **{escape_markdown(name)}**? It sets how many skills stand above Poor."
    )
    sheet = structs.replace(
        initial_sheet, experience=Rank[answers.require_choice(prompt_text, options)]
    )
    return _assign_spread(name, sheet, Counter(SPREADS[sheet.experience]), rules, answers)


def advance_character(name: str, sheet: Sheet, rules: HouseRules, answers: Answers) -> Sheet:
    next_ranks = [rank for rank in SPREADS if rank > sheet.experience][:1]
    options = [Option(rank.name, f"Rise to {rank.label} experience") for rank in next_ranks]
    selected = answers.require_choice(
        f"**{escape_markdown(name)}** has {sheet.experience.label} experience. What changes?",
        [*options, Option("swap", "Swap two skills' ranks")],
    )
    if selected == "swap":
        updated_sheet = _swap_ranks(sheet, rules, answers)
    else:
        # Ranks that the GM allowed beyond the spread do not count toward the next one.
        extra_ranks = sheet.rank_counts_above_poor - Counter(SPREADS[sheet.experience])
        target = Counter(SPREADS[Rank[selected]]) + extra_ranks
        target -= Counter(sheet.unassigned_ranks[: extra_ranks.total()])  # the ranks they replaced
        advanced_sheet = structs.replace(sheet, experience=Rank[selected])
        updated_sheet = _assign_spread(name, advanced_sheet, target, rules, answers)
    raised_skills = {
        skill
        for skill, rank in updated_sheet.ranks.items()
        if skill not in CORE_SKILLS and sheet.ranks.get(skill, Rank.POOR) <= Rank.POOR < rank
    }
    return structs.replace(
        updated_sheet, raised_in_play=updated_sheet.raised_in_play | raised_skills
    )


def _assign_spread(
    name: str, sheet: Sheet, target: Counter[Rank], rules: HouseRules, answers: Answers
) -> Sheet:
    """Prompt for each missing rank of `target`, highest first. Raising a skill frees its rank."""
    while missing_ranks := target - sheet.rank_counts_above_poor:
        rank = max(missing_ranks)
        # Once `target` is full, only skills already above Poor are eligible.
        is_full = sheet.rank_counts_above_poor.total() >= target.total()
        min_rank = Rank.FAIR if is_full else Rank.ABYSMAL
        eligible_skills = [
            skill
            for skill in sheet.list_skills(rules)
            if min_rank <= sheet.ranks.get(skill, Rank.POOR) < rank
        ]
        if not eligible_skills:
            break
        assigned_text = ", ".join(
            f"{skill} {assigned.label}" for skill, assigned in sheet.ranks.items()
        )
        prompt_text = (
            f"Which of **{escape_markdown(name)}**'s skills is **{rank.label}** ({rank.value})?"
        )
        progress = f"\nSo far: {escape_markdown(assigned_text)}." * bool(assigned_text)
        skill = answers.require_choice(
            f"{prompt_text}{progress}\nStill to place: {format_ranks(missing_ranks.elements())}.",
            (_make_skill_option(skill, sheet.ranks.get(skill)) for skill in eligible_skills),
        )
        sheet = sheet.with_ranks({skill: rank})
    return sheet


def _swap_ranks(sheet: Sheet, rules: HouseRules, answers: Answers) -> Sheet:
    ranks = {skill: sheet.ranks.get(skill, Rank.POOR) for skill in sheet.list_skills(rules)}
    options = [_make_skill_option(skill, rank) for skill, rank in ranks.items()]
    first, second = answers.require_choices(
        ChoiceRequiredError("Which two skills swap ranks?", options, min_values=2, max_values=2)
    )
    if ranks[first] == ranks[second]:
        raise UserError(f"Both are {ranks[first].label}, so a swap would change nothing.")
    return sheet.with_ranks({first: ranks[second], second: ranks[first]})


def _make_skill_option(skill: str, rank: Rank | None) -> Option:
    description = CORE_SKILLS.get(skill, "Special: usually starts at Poor, so ask your GM")
    return Option(skill, f"{skill} (now {rank.label})" if rank else skill, description)
