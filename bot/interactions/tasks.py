"""The tasks that shutdown waits for."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

log = logging.getLogger(__name__)


class TaskSet:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Future[Any]] = set()
        self._is_drained = False

    def start_task(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        if self._is_drained:  # a retry's timer can fire while the database is closing
            task.cancel()
        self._tasks.add(task)
        task.add_done_callback(self._finish_task)

    @contextmanager
    def track_current_task(self) -> Iterator[None]:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        try:
            yield
        finally:
            self._tasks.discard(task)

    async def wait_until_idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def drain_tasks(self, timeout_seconds: float) -> None:
        """Cancel what outlasts the timeout. The next start publishes what it left undone."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wait_until_idle(), timeout_seconds)
        self._is_drained = True
        for task in self._tasks:
            task.cancel()

    def _finish_task(self, task: asyncio.Future[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background task failed", exc_info=error)
