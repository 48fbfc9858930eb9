"""Each game's renderer, by the game's name."""

from bot.engine import gt as gt_engine
from bot.engine import turbopulp as turbopulp_engine
from bot.ui import gt, turbopulp
from bot.ui.game_renderer import GameRenderer

RENDERERS: dict[str, GameRenderer] = {
    gt_engine.GAME.name: gt,
    turbopulp_engine.GAME.name: turbopulp,
}
