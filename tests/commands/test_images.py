"""The dice pictures and the charts are legible in both themes, and without color."""

import io
from collections import Counter
from itertools import combinations, product

import pytest
from PIL import Image, ImageChops, ImageColor, ImageFilter

from bot.ui.charts import Chart, Series, render_chart
from bot.ui.dice import ALL_DICE
from bot.ui.dice_images import render_die_image

# The chat and an embed, in the light theme and then in the dark one.
BACKGROUNDS = [ImageColor.getrgb(c) for c in ("#ffffff", "#f2f3f5", "#313338", "#393a41")]
MIN_GRAPHIC_CONTRAST, MIN_TEXT_CONTRAST = 3, 4.5  # WCAG 2's ratios


def compute_luminance(color):
    channels = (value / 255 for value in color[:3])
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def compute_contrast(*colors):
    darker, lighter = sorted(map(compute_luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


def open_png(data):
    return Image.open(io.BytesIO(data)).convert("RGBA")


def get_opaque_mask(image):
    return image.getchannel("A").point(lambda alpha: 255 * (alpha == 255))


def list_colors(image, mask):
    """List the colors of the pixels in `mask`, most frequent first."""
    pixels = zip(image.get_flattened_data(), mask.get_flattened_data(), strict=True)
    return [color for color, _ in Counter(c for c, is_set in pixels if is_set).most_common()]


@pytest.fixture(scope="module")
def die_images():
    return {die: open_png(render_die_image(die)) for die in ALL_DICE}


def test_die_edge_contrasts_with_both_themes(die_images):
    for die, image in die_images.items():
        mask = get_opaque_mask(image)
        edge = ImageChops.subtract(mask, mask.filter(ImageFilter.MinFilter(5)))
        edge_color = list_colors(image, edge)[0]
        contrast = min(compute_contrast(edge_color, background) for background in BACKGROUNDS)
        assert contrast >= MIN_GRAPHIC_CONTRAST, die


def test_die_digits_contrast_with_its_face_in_both_themes(die_images):
    for (die, image), background in product(die_images.items(), BACKGROUNDS):
        composite = Image.alpha_composite(Image.new("RGBA", image.size, background), image)
        counts = sorted(composite.crop((44, 34, 84, 84)).getcolors(40 * 50), reverse=True)
        (_, first_color), (_, second_color) = counts[:2]
        assert compute_contrast(first_color, second_color) >= MIN_TEXT_CONTRAST, die


def test_states_differ_in_silhouette(die_images):
    masks = {die.state: get_opaque_mask(image) for die, image in die_images.items()}
    for first, second in combinations(masks, 2):
        difference = ImageChops.difference(masks[first], masks[second])
        assert difference.histogram()[255] / (128 * 128) >= 0.1, (first, second)


def test_chart_is_opaque_and_its_bars_contrast_with_the_background_and_each_other():
    image = open_png(render_chart(Chart(["1"], [Series("A", [5]), Series("B", [5])], "Face")))
    assert image.getchannel("A").getextrema() == (255, 255)
    row = [image.getpixel((x, image.height // 2 + 20)) for x in range(90, image.width)]
    background, colors = row[0], [color for color in row if color != row[0]]
    for edge_color in (colors[0], colors[-1]):
        assert compute_contrast(edge_color, background) >= MIN_GRAPHIC_CONTRAST
    assert compute_contrast(colors[20], colors[-20]) >= MIN_GRAPHIC_CONTRAST


def test_expected_line_is_visible_across_a_bar():
    image = open_png(render_chart(Chart(["1"], [Series("A", [10])], "Face", expected=5)))
    colors = {color for _, color in image.crop((300, 150, 400, 300)).getcolors()}
    bar_color = image.getpixel((350, 150))
    assert max(compute_contrast(bar_color, color) for color in colors) >= MIN_GRAPHIC_CONTRAST
