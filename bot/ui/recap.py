"""The recap at the end of a session."""

from collections import defaultdict
from collections.abc import Iterator

from discord import Embed

from bot.engine.registry import GameResult
from bot.engine.text import escape_markdown, format_count, truncate_text
from bot.services.recap import CharacterRecap, Recap
from bot.services.visibility import VisibleRoll
from bot.ui import colors
from bot.ui.formatting import format_outcome_count, format_roll_link
from bot.ui.pagination import join_lines
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, MAX_FIELD_LENGTH, MessagePayload
from bot.ui.session_log import render_session_log


def render_recap(recap: Recap, size_limit: int) -> MessagePayload:
    refilled = (
        "Adjusters, Traits and special skills" if recap.ends_chapter else "Adjusters and Traits"
    )
    characters = sorted(recap.characters, key=lambda character: -character.burned_total)
    blocks = [f"\n{_format_character(c)}" for c in characters] or [
        "\nNo rolls were made in the open."
    ]
    lines = [f"{refilled} are refilled.", *blocks]
    embed = Embed(
        title=f"{escape_markdown(recap.session.display_name)} has ended",
        description=join_lines(lines, MAX_DESCRIPTION_LENGTH, "more characters"),
        color=colors.NEUTRAL,
    )
    if highlights := join_lines(_format_highlights(recap.rolls), MAX_FIELD_LENGTH):
        embed.add_field(name="Best and worst", value=highlights)
    if not (recap.rolls or recap.sheet_changes):
        return MessagePayload(embed=embed)
    return MessagePayload(
        embed=embed, file=render_session_log(recap).compress_if_needed(size_limit)
    )


def _format_character(recap: CharacterRecap) -> str:
    outcomes = [format_outcome_count(n, name) for name, n in recap.outcome_counts.most_common()]
    roll_count = format_count(recap.outcome_counts.total(), "roll")
    breakdown = f" ({', '.join(outcomes)})" if outcomes else ""
    lines = [f"**{escape_markdown(recap.name)}**: {roll_count}{breakdown}"]
    for stat, points in recap.burned_by_stat.items():
        value = recap.stat_values.get(stat, "")
        lines.append(f"🔥 {points} burned, refilled to {escape_markdown(stat)} {value}")
    if recap.burned_total and not recap.burned_by_stat:
        lines.append(f"🔥 {recap.burned_total} burned")
    if recap.sheet_changes:
        lines.append(f"📝 {escape_markdown(truncate_text('; '.join(recap.sheet_changes), 200))}")
    return "\n".join(lines)


def _format_highlights(rolls: list[VisibleRoll]) -> Iterator[str]:
    by_game: dict[str, list[tuple[GameResult, VisibleRoll]]] = defaultdict(list)
    for roll in rolls:
        if not roll.is_void and isinstance(roll.result, GameResult):
            by_game[roll.result.system].append((roll.result, roll))
    for pairs in by_game.values():
        ranked = sorted(pairs, key=lambda pair: pair[0].sort_key)
        (worst_result, worst), (best_result, best) = ranked[0], ranked[-1]
        extremes = {"🏆": best} if best_result.successes else {}
        if worst_result.title != best_result.title or not worst_result.successes:
            extremes["💀"] = worst
        for emoji, roll in extremes.items():
            subject = escape_markdown(truncate_text(f"{roll.name}, {roll.result.subject}", 70))
            yield f"{emoji} {format_roll_link(roll.result.title, roll)}: {subject}"
