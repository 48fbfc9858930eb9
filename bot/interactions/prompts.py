"""Prompts that await an answer. A restart drops them, which loses no stored data."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from bot.engine.errors import UserError
from bot.engine.prompts import Answers, ChoiceRequiredError, FormRequiredError, Prompt
from bot.engine.text import escape_markdown
from bot.interactions.context import Handler, InteractionContext
from bot.ui import prompts
from bot.ui.payload import MessagePayload

_MAX_PENDING = 2000
_MAX_PENDING_PER_USER = 20  # so that one user's prompts cannot evict everyone else's


class PendingPrompt(NamedTuple):
    user_id: int
    handler: Handler  # runs again once there is an answer
    answers: Answers
    prompt: Prompt
    pinned_character_ids: dict[tuple[str, str], int]


class PromptManager:
    def __init__(
        self, run_handler: Callable[[InteractionContext, Handler], Awaitable[None]]
    ) -> None:
        self._run_handler = run_handler
        self._pending: dict[int, PendingPrompt] = {}
        self._ids_by_user: dict[int, list[int]] = {}

    async def send_prompt(
        self, context: InteractionContext, handler: Handler, prompt: Prompt
    ) -> None:
        prompt_id, user_id = secrets.randbits(59), context.actor.user_id
        answers, pinned_ids = context.actor.answers, context.actor.pinned_character_ids
        self._pending[prompt_id] = PendingPrompt(user_id, handler, answers, prompt, pinned_ids)
        user_prompt_ids = self._ids_by_user.setdefault(user_id, [])
        user_prompt_ids.append(prompt_id)
        if len(user_prompt_ids) > _MAX_PENDING_PER_USER:
            self._remove_prompt(user_prompt_ids[0])
        if len(self._pending) > _MAX_PENDING:
            self._remove_prompt(next(iter(self._pending)))
        if isinstance(prompt, ChoiceRequiredError):
            await context.send_ephemeral_message(prompts.render_choice(prompt_id, prompt))
        elif prompt.error_message or not await context.send_modal(
            prompts.render_modal(prompt_id, prompt)
        ):
            await context.send_ephemeral_message(prompts.render_form_button(prompt_id, prompt))

    async def submit_choice(
        self, context: InteractionContext, prompt_id: int, values: Sequence[str]
    ) -> None:
        choice = self._get_pending(context, prompt_id).prompt
        assert isinstance(choice, ChoiceRequiredError)
        chosen = [option for option in choice.options if option.value in values]
        context.prompt_summary = f"✅ {escape_markdown(', '.join(o.label for o in chosen))}"
        await self._resume_handler(context, prompt_id, [option.value for option in chosen])

    async def show_choice_page(
        self, context: InteractionContext, prompt_id: int, index: int
    ) -> None:
        choice = self._get_pending(context, prompt_id).prompt
        assert isinstance(choice, ChoiceRequiredError)
        await context.edit_message(prompts.render_choice(prompt_id, choice, index))

    async def cancel_prompt(self, context: InteractionContext, prompt_id: int) -> None:
        self._get_pending(context, prompt_id)
        self._remove_prompt(prompt_id)
        await context.edit_message(MessagePayload("Cancelled."))

    async def open_form(self, context: InteractionContext, prompt_id: int) -> None:
        form = self._get_pending(context, prompt_id).prompt
        assert isinstance(form, FormRequiredError)
        await context.send_modal(prompts.render_modal(prompt_id, form))

    async def submit_form(
        self, context: InteractionContext, prompt_id: int, values: Sequence[str]
    ) -> None:
        try:
            self._get_pending(context, prompt_id)
        except UserError:
            await context.send_ephemeral_message(prompts.render_expired_form(values))
            return
        if context.is_source_ephemeral:
            context.prompt_summary = "✅ Done."
        await self._resume_handler(context, prompt_id, values)

    async def _resume_handler(
        self, context: InteractionContext, prompt_id: int, values: Sequence[str]
    ) -> None:
        pending = self._remove_prompt(prompt_id)  # before any await, so a double tap acts once
        context.actor.answers = pending.answers.with_answer(pending.prompt, values)
        context.actor.pinned_character_ids = pending.pinned_character_ids
        await self._run_handler(context, pending.handler)

    def _get_pending(self, context: InteractionContext, prompt_id: int) -> PendingPrompt:
        pending = self._pending.get(prompt_id)
        if not pending or pending.user_id != context.actor.user_id:
            raise UserError(
                "That question has been answered, or has lapsed. Run the command again."
            )
        return pending

    def _remove_prompt(self, prompt_id: int) -> PendingPrompt:
        pending = self._pending.pop(prompt_id)
        user_prompt_ids = self._ids_by_user[pending.user_id]
        user_prompt_ids.remove(prompt_id)
        if not user_prompt_ids:
            del self._ids_by_user[pending.user_id]
        return pending
