"""Bar charts sized for a phone. Each has an opaque background, so it is legible in both themes."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

lazy from PIL import Image, ImageDraw, ImageFont

_WIDTH, _HEIGHT = 720, 440
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 704, 84, 358
_BACKGROUND, _GRID, _FOREGROUND = 255, 215, 30  # grays: each is its own palette index
_SERIES_COLORS = {1: (0, 94, 166), 2: (250, 190, 70)}  # differ in lightness, for color blindness
_PALETTE = [value for index in range(256) for value in _SERIES_COLORS.get(index, (index,) * 3)]


class Series(NamedTuple):
    name: str
    values: Sequence[float]


@dataclass
class Chart:
    labels: Sequence[str]
    series: Sequence[Series]
    axis_label: str
    unit: str = ""
    expected: float | None = None  # drawn as a dashed line


def render_chart(chart: Chart) -> bytes:
    """Return a PNG. This takes milliseconds, so call it off the event loop."""
    # One byte per pixel compresses several times faster than RGB.
    image = Image.new("L", (_WIDTH, _HEIGHT), _BACKGROUND)
    draw = ImageDraw.Draw(image)
    max_value = max(max(series.values) for series in chart.series)
    grid_step = _choose_grid_step(max_value)
    axis_max = grid_step * math.ceil(max_value / grid_step)

    def get_y(value: float) -> float:
        return _BOTTOM - value / axis_max * (_BOTTOM - _TOP)

    for tick in range(0, axis_max + 1, grid_step):
        draw.line([_LEFT, get_y(tick), _RIGHT, get_y(tick)], _GRID, 2)
        _draw_text(draw, _LEFT - 8, get_y(tick), f"{tick}{chart.unit}", "rm")
    _draw_bars(draw, chart, get_y)
    if chart.expected is not None:
        for x in range(_LEFT, _RIGHT, 24):
            y = get_y(chart.expected)  # each dash has a light outline, to show over a bar
            draw.rectangle([x, y - 4, x + 18, y + 4], _FOREGROUND, _BACKGROUND, 2)
    _draw_text(draw, (_LEFT + _RIGHT) / 2, _HEIGHT - 22, chart.axis_label, "mm")
    _draw_legend(draw, chart)
    image.putpalette(_PALETTE)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _draw_bars(draw: ImageDraw.ImageDraw, chart: Chart, get_y: Callable[[float], float]) -> None:
    group_width = (_RIGHT - _LEFT) / len(chart.labels)
    bar_width = group_width * 0.8 / len(chart.series)
    for index, label in enumerate(chart.labels):
        left = _LEFT + group_width * (index + 0.1)
        for color, series in zip(_SERIES_COLORS, chart.series, strict=False):
            if value := series.values[index]:
                box = [left, get_y(value), left + bar_width - 1, _BOTTOM]
                draw.rectangle(box, color, _FOREGROUND, 2 if bar_width > 12 else 1)
            if bar_width > 64:
                text = f"{value:.0f}{chart.unit}"
                _draw_text(draw, left + bar_width / 2, get_y(value) - 6, text, "ms")
            left += bar_width
        if index % math.ceil(52 / group_width) == 0:
            _draw_text(draw, _LEFT + group_width * (index + 0.5), _BOTTOM + 22, label, "mm")


def _draw_legend(draw: ImageDraw.ImageDraw, chart: Chart) -> None:
    x: float = _LEFT
    for color, series in zip(_SERIES_COLORS, chart.series, strict=False):
        draw.rectangle([x, 16, x + 24, 40], color, _FOREGROUND, 2)
        _draw_text(draw, x + 34, 28, series.name, "lm")
        x += 70 + _load_font().getlength(series.name)
    if chart.expected is not None:
        draw.line([x, 28, x + 24, 28], _FOREGROUND, 4)
        _draw_text(draw, x + 34, 28, "Expected", "lm")


def _draw_text(draw: ImageDraw.ImageDraw, x: float, y: float, text: str, anchor: str) -> None:
    draw.text((x, y), text, _FOREGROUND, _load_font(), anchor)


@cache
def _load_font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(27)


def _choose_grid_step(max_value: float) -> int:
    """Return the smallest round step that divides the axis into at most five intervals."""
    steps = (digit * int(10**exponent) for exponent in range(9) for digit in (1, 2, 5))
    return next(step for step in steps if step * 5 >= max_value)
