"""The picture of each die. States differ in shape as well as color, on light and dark themes."""

import io
from typing import NamedTuple

lazy from PIL import Image, ImageDraw, ImageFont

from bot.ui.dice import Die, DieState

type Polygon = tuple[tuple[int, int], ...]

_SIZE = 128  # pixels, and the range of the coordinates below
_SUPERSAMPLING = 3  # Pillow does not antialias polygons
# Only a relative luminance of about 0.25 has a contrast of 3:1 with both themes.
_GRAY_EDGE, _GREEN_EDGE, _RED_EDGE, _AMBER_EDGE = "#858992", "#209d55", "#f24d55", "#c27605"

_D10: Polygon = ((64, 0), (128, 44), (128, 84), (64, 128), (0, 84), (0, 44))
_ARROW: Polygon = ((64, 0), (128, 56), (112, 56), (112, 126), (16, 126), (16, 56), (0, 56))
_TRIANGLE: Polygon = ((0, 10), (128, 10), (64, 128))
_SQUARE: Polygon = ((14, 14), (114, 14), (114, 114), (14, 114))
_STRIKE: Polygon = ((0, 128), (0, 108), (108, 0), (128, 0), (128, 20), (20, 128))


class _Style(NamedTuple):
    polygon: Polygon
    edge_color: str
    fill_color: str  # opaque, so that the contrast of the digits is independent of the theme
    text_color: str = "white"
    text_y: int = 64


_STYLES = {
    DieState.SUCCESS: _Style(_D10, _GREEN_EDGE, "#148544"),
    DieState.FAILURE: _Style(_SQUARE, _GRAY_EDGE, "#686c75"),
    DieState.BOTCH: _Style(_TRIANGLE, _RED_EDGE, "#d92d3a", text_y=50),
    DieState.CANCELLED: _Style(_D10, _GRAY_EDGE, "#4e5058"),
    DieState.RAISED: _Style(_ARROW, _AMBER_EDGE, "#f5a01e", "black", 78),
}


def render_die_image(die: Die) -> bytes:
    """Return a PNG. This takes milliseconds, so call it off the event loop."""
    style, scale = _STYLES[die.state], _SUPERSAMPLING
    image = Image.new("RGBA", (_SIZE * scale, _SIZE * scale))
    draw = ImageDraw.Draw(image)
    draw.polygon(_scale_polygon(style.polygon), style.fill_color, style.edge_color, 6 * scale)
    font = ImageFont.load_default((70 if die.value == 10 else 84) * scale)
    center, text = (64 * scale, style.text_y * scale), str(die.value)
    if die.state is DieState.CANCELLED:
        draw.polygon(_scale_polygon(_STRIKE), _RED_EDGE)
        # A margin around the digits keeps them legible over the strike.
        draw.text(center, text, style.fill_color, font, "mm", stroke_width=7 * scale)
    draw.text(center, text, style.text_color, font, "mm", stroke_width=2 * scale)
    buffer = io.BytesIO()
    image.reduce(scale).save(buffer, "PNG")
    return buffer.getvalue()


def _scale_polygon(polygon: Polygon) -> Polygon:
    return tuple((x * _SUPERSAMPLING, y * _SUPERSAMPLING) for x, y in polygon)
