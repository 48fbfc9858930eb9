"""Decorators that supply a service's `db` parameter. Callers pass only the actor and the rest."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate

from bot.services.actor import Actor
from db.database import UnitOfWork

type ServiceBody[**P, T] = Callable[Concatenate[UnitOfWork, Actor, P], Awaitable[T]]
type Service[**P, T] = Callable[Concatenate[Actor, P], Awaitable[T]]


def transactional[**P, T](body: ServiceBody[P, T]) -> Service[P, T]:
    """Run `body` under its guild's lock, commit, and hand its stale messages to the actor."""

    @wraps(body)
    async def run_service(actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> T:
        async def run_body(db: UnitOfWork) -> tuple[T, UnitOfWork]:
            return await body(db, actor, *args, **kwargs), db

        result, db = await actor.database.run_transaction(actor.guild_id, run_body)
        actor.stale_messages += db.stale_messages
        return result

    return run_service


def read_only[**P, T](body: ServiceBody[P, T]) -> Service[P, T]:
    """Run `body` without waiting for the writer, and discard its writes."""

    @wraps(body)
    def run_service(actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        return actor.database.run_query(actor.user_id, lambda db: body(db, actor, *args, **kwargs))

    return run_service
