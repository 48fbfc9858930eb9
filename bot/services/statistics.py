"""Counts of a table's outcomes and die faces."""

from collections import Counter, defaultdict
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.registry import GameResult
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only
from db import rolls
from db.database import UnitOfWork
from db.rolls import RollFilter

SAMPLE_SIZE = 2000  # rolls: enough to detect a biased die, and fast to read


class RollStatistics(NamedTuple):
    roll_count: int
    outcome_counts: dict[str, Counter[str]]  # by game
    spend_count: int  # rolls on which something was spent
    burned_points: int
    face_counts: list[int]  # of the faces 1 to 10
    is_sample: bool  # there may be older rolls


@read_only
async def compute_statistics(db: UnitOfWork, actor: Actor, user_id: int | None) -> RollStatistics:
    """Count the latest rolls that the whole channel may see: one player's, or everyone's."""
    roll_filter = RollFilter((await get_table(db, actor)).id, player_id=user_id)
    sample = await rolls.list_rolls(db, roll_filter, SAMPLE_SIZE)
    visible = visibility.view_rolls(sample, visibility.get_channel_audience(actor))
    results = [r.result for r in visible if not r.is_void and isinstance(r.result, GameResult)]
    if not results:
        raise UserError(
            "There are no rolls to count here yet. Try `/roll flair` or `/gt 6d10 vs 5`."
        )
    outcome_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        outcome_counts[result.system][result.outcome_category] += 1
    face_counts = Counter(face for result in results for face in result.dice)
    return RollStatistics(
        len(results),
        outcome_counts,
        spend_count=sum(bool(result.spend_description) for result in results),
        burned_points=sum(result.burned_points for result in results),
        face_counts=[face_counts[face] for face in range(1, 11)],
        is_sample=len(sample) == SAMPLE_SIZE,
    )
