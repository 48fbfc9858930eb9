"""Adding keycap reactions: every card's first offer before any card's second."""

import heapq
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from bot.interactions.errors import REQUEST_ERRORS
from bot.interactions.routes import GLOBAL_REQUESTS_PER_SECOND, Routes
from bot.interactions.tasks import TaskSet
from db import messages
from db.database import Database
from db.errors import StorageError
from db.models import MessageKey, Roll

log = logging.getLogger(__name__)

# About 2 s of each: a channel takes one reaction in 0.25 s, plus the round trip.
_MAX_PENDING_PER_CHANNEL = 6
_MAX_PENDING = 2 * GLOBAL_REQUESTS_PER_SECOND - 10


class _Reaction(NamedTuple):
    number: int
    key: MessageKey
    message_id: int


class ReactionQueue:
    def __init__(
        self,
        routes: Routes,
        database: Database,
        tasks: TaskSet,
        on_failure: Callable[[MessageKey, Exception], Awaitable[None]],
    ) -> None:
        self._routes, self._database, self._tasks = routes, database, tasks
        self._on_failure = on_failure
        self._queues: dict[int, list[_Reaction]] = {}  # a heap for each channel, first in flight
        self._pending = Counter[int]()  # by channel, queued or reserved

    @property
    def is_saturated(self) -> bool:
        """Whether the global rate limit would delay any more."""
        return self._pending.total() >= _MAX_PENDING

    def has_capacity(self, channel_id: int, count: int) -> bool:
        """Return whether `count` more would all be added soon. A channel's lone card always is."""
        in_channel = self._pending[channel_id]
        return not (count and in_channel) or in_channel + count <= _MAX_PENDING_PER_CHANNEL

    @contextmanager
    def reserve_capacity(self, channel_id: int, count: int) -> Iterator[None]:
        """Count a card's reactions while it is being sent, for the cards sent at the same time."""
        self._add_pending(channel_id, count)
        try:
            yield
        finally:
            self._add_pending(channel_id, -count)

    def enqueue_missing(self, roll: Roll) -> None:
        for number in range(roll.reaction_count + 1, roll.expected_reaction_count + 1):
            if roll.channel_id not in self._queues:
                self._queues[roll.channel_id] = []
                self._tasks.start_task(self._drain_queue(roll.channel_id))
            reaction = _Reaction(number, roll.key, roll.message_id or 0)
            if reaction not in self._queues[roll.channel_id]:
                heapq.heappush(self._queues[roll.channel_id], reaction)
                self._add_pending(roll.channel_id, 1)

    async def _drain_queue(self, channel_id: int) -> None:
        queue = self._queues[channel_id]
        try:
            while queue:
                with suppress(StorageError):  # a reaction must find its roll, even after a crash
                    await self._database.writer.flush()
                number, key, message_id = reaction = queue[0]
                try:
                    await self._routes.add_keycap(channel_id, message_id, number)
                except REQUEST_ERRORS as error:
                    log.warning("Failed to react to roll %s; using buttons: %s", key.id, error)
                    self._remove_reactions(channel_id, [r for r in queue if r.key == key])
                    self._tasks.start_task(self._on_failure(key, error))
                else:
                    self._remove_reactions(channel_id, [reaction])
                    messages.set_reaction_count(self._database, key.id, number)
        finally:
            self._remove_reactions(channel_id, queue.copy())
            del self._queues[channel_id]

    def _remove_reactions(self, channel_id: int, reactions: list[_Reaction]) -> None:
        queue = self._queues[channel_id]
        queue[:] = sorted(reaction for reaction in queue if reaction not in reactions)
        self._add_pending(channel_id, -len(reactions))

    def _add_pending(self, channel_id: int, count: int) -> None:
        self._pending[channel_id] += count
        if not self._pending[channel_id]:
            del self._pending[channel_id]
