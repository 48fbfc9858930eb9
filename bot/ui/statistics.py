"""Odds and roll statistics, as text and as charts."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import batched

from discord import Embed

from bot.engine import fairness
from bot.engine.models import Odds
from bot.engine.text import escape_markdown, format_count, truncate_text
from bot.services.statistics import SAMPLE_SIZE, RollStatistics
from bot.ui import colors
from bot.ui.charts import Chart, Series, render_chart
from bot.ui.formatting import format_outcome_count
from bot.ui.pagination import join_lines
from bot.ui.payload import MAX_DESCRIPTION_LENGTH, FilePayload, MessagePayload

_MIN_SHOWN_PROBABILITY = Fraction(1, 2000)  # less rounds to 0.0%


def render_odds(description: str, odds: Odds) -> MessagePayload:
    outcomes, distributions, axis_label = odds
    indexes = range(len(outcomes))
    if axis_label:
        likely = [
            index
            for index in indexes
            if any(d.probabilities[index] >= _MIN_SHOWN_PROBABILITY for d in distributions)
        ]
        indexes = range(likely[0], likely[-1] + 1)
    columns = " · ".join(distribution.name.lower() for distribution in distributions)
    rows = [
        f"{outcomes[i]}: {' · '.join(_format_percent(d.probabilities[i]) for d in distributions)}"
        for i in indexes
    ]
    lines = [
        *(
            f"{d.name or 'Either hit'}: **{_format_percent(d.success_probability)}** to succeed"
            for d in distributions
        ),
        f"\n**{axis_label.capitalize()}**: {columns}" if axis_label else "\u200b",
        *rows,
        "Any other number is under 0.1%." if len(indexes) < len(outcomes) else "",
    ]
    series = [
        Series(d.name or "Chance", [float(d.probabilities[index]) * 100 for index in indexes])
        for d in distributions
    ]
    chart = Chart([outcomes[i] for i in indexes], series, axis_label.capitalize() or "Outcome", "%")
    alt_text = f"A bar chart of the chances for {description}. {'; '.join(rows)}"
    title = f"Odds for {escape_markdown(truncate_text(description, 120))}"
    return _render_with_chart(title, lines, chart, alt_text)


def render_statistics(subject: str, statistics: RollStatistics) -> MessagePayload:
    face_counts = statistics.face_counts
    dice, expected = format_count(sum(face_counts), "die", "dice"), sum(face_counts) / 10
    sample_note = f" (from the latest {SAMPLE_SIZE:,})" if statistics.is_sample else ""
    face_texts = (f"{face}s: {count:,}" for face, count in enumerate(face_counts, 1))
    faces = "\n".join(map(" · ".join, batched(face_texts, 5, strict=True)))
    lines = [
        f"**{format_count(statistics.roll_count, 'roll')}**, {dice}{sample_note}",
        *_format_outcomes(statistics),
        f"{format_count(statistics.spend_count, 'roll')} helped by a burn or a Trait; "
        f"{format_count(statistics.burned_points, 'point')} burned",
        f"\n**Faces**, before any burn. Expected: {expected:.1f} of each.\n{faces}",
        f"\n{_format_fairness(face_counts)}",
    ]
    labels = [str(face) for face in range(1, 11)]
    chart = Chart(labels, [Series("Rolled", face_counts)], "Face", expected=expected)
    alt_text = (
        f"A bar chart of how often each face came up, against {expected:.1f} expected. {faces}"
    )
    return _render_with_chart(f"Dice for {escape_markdown(subject)}", lines, chart, alt_text)


def _format_percent(probability: Fraction) -> str:
    """Round to one decimal, but never to a false 0% or 100%."""
    text = f"{float(round(probability * 100, 1)):.1f}%"
    if text in {"0.0%", "100.0%"} and 0 < probability < 1:
        return "<0.1%" if text == "0.0%" else ">99.9%"
    return text


def _format_outcomes(statistics: RollStatistics) -> Iterator[str]:
    for game, counts in statistics.outcome_counts.items():
        shares = (
            f"{format_outcome_count(n, name)} ({n / counts.total():.0%})"
            for name, n in counts.most_common()
        )
        yield f"{game}: {', '.join(shares)}"


def _format_fairness(face_counts: list[int]) -> str:
    if sum(face_counts) < fairness.MIN_DICE:
        return f"**Too few dice to judge.** A fair test needs {fairness.MIN_DICE}."
    p_value = fairness.compute_p_value(face_counts)
    if p_value >= 0.05:
        conclusion = "These look like fair dice."
    else:
        conclusion = "Unusual, but it happens." if p_value >= 0.001 else "These are very uneven."
    frequency = f"{_format_percent(Fraction(p_value))} of the time"
    return f"**{conclusion}** Fair dice are at least this uneven {frequency} (chi-squared test)."


def _render_with_chart(title: str, lines: list[str], chart: Chart, alt_text: str) -> MessagePayload:
    description = join_lines(lines, MAX_DESCRIPTION_LENGTH)
    embed = Embed(title=title, description=description, color=colors.NEUTRAL)
    embed.set_image(url="attachment://chart.png")
    file = FilePayload("chart.png", render_chart(chart), truncate_text(alt_text, 1024))
    return MessagePayload(embed=embed, file=file)
