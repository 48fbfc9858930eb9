"""Calls services as a given user, with no Discord client."""

from dataclasses import dataclass, replace

from bot.engine.prompts import ChoiceRequiredError, FormRequiredError
from bot.services.actor import Actor
from db.models import ChannelScope

GUILD_ID, MAIN_CHANNEL_ID, SIDE_CHANNEL_ID = 1, 10, 20
ANN_ID, BO_ID, GM_ID = 101, 102, 103
USER_NAMES = {ANN_ID: "Ann", BO_ID: "Bo", GM_ID: "Gil"}
MAX_PROMPT_COUNT = 10


@dataclass
class FakeMemberPermissions:
    can_manage_guild: bool
    is_channel_public: bool = True
    role_ids: frozenset = frozenset()

    def has_role(self, role_id):
        return role_id in self.role_ids

    def can_view_channel(self, channel_id):
        return True

    def can_audience_view_channel(self, channel_id):
        return True


def make_actor(database, user_id, channel_id=MAIN_CHANNEL_ID):
    scope, permissions = ChannelScope(GUILD_ID, channel_id), FakeMemberPermissions(user_id == GM_ID)
    return Actor(database, user_id, USER_NAMES[user_id], scope, channel_id, channel_id, permissions)


async def run_with_answers(answer_prompt, service, actor, *args, **options):
    """Call `service` until it returns, passing each prompt that it raises to `answer_prompt`."""
    for _ in range(MAX_PROMPT_COUNT):
        try:
            return await service(actor, *args, **options)
        except (ChoiceRequiredError, FormRequiredError) as prompt:
            actor = replace(actor, answers=actor.answers.with_answer(prompt, answer_prompt(prompt)))
    raise AssertionError(f"{service.__name__} raised {MAX_PROMPT_COUNT} prompts without returning")


def choose_first_option(prompt):
    return [prompt.options[0].value]
