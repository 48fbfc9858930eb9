"""A fake Discord user, who runs commands, reacts, clicks components and submits modals."""

import copy
import zlib
from dataclasses import dataclass, field
from typing import Any, Self

from tests.support import payloads
from tests.support.fake_discord import FakeDiscordServer
from tests.support.fake_models import Interaction, Message
from tests.support.payloads import Json, make_snowflake

APPLICATION_COMMAND, MESSAGE_COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
SUBCOMMAND_TYPES = (1, 2)  # the option types of a subcommand and of a subcommand group


@dataclass
class Upload:
    name: str
    content: bytes


@dataclass
class FakeUser:
    discord: FakeDiscordServer
    name: str
    permissions: int = payloads.DEFAULT_PERMISSIONS
    channel: Json = field(default_factory=dict)
    roles: list[str] = field(default_factory=list)
    waits_for_response: bool = True
    is_user_install: bool = False  # the app is on the user's account, and not in the channel

    def __post_init__(self) -> None:
        self.channel = self.channel or self.discord.channels[0]
        self.user = payloads.make_user(str(4 * 10**17 + zlib.crc32(self.name.encode())), self.name)

    @property
    def member(self) -> Json:
        return payloads.make_member(self.user, self.permissions, self.roles)

    @property
    def nowait(self) -> Self:
        """A copy of this user whose methods return before the bot responds."""
        return copy.replace(self, waits_for_response=False)

    async def run_command(self, command: str, /, *args: Any, **options: Any) -> Interaction:
        """For example, `run_command("character new", "Ada", system="GT")`."""
        data = self._build_command(command, args, options)
        return await self._send_interaction(APPLICATION_COMMAND, data)

    async def type_command(self, text: str) -> Interaction:
        """For example, `type_command("/gt dex vs 5")`. A client puts it all in the first option."""
        command, _, argument = text.removeprefix("/").partition(" ")
        return await self.run_command(command, argument)

    async def send_edited_suggestion(self, command: str, choice: Json) -> Interaction:
        """After the user edits the field or changes channel, a client sends the choice's name."""
        return await self.run_command(command, choice["name"])

    async def request_autocomplete(self, command: str, option: str, text: str) -> Interaction:
        data = self._build_command(command, (), {option: text}, focused=True)
        return await self._send_interaction(AUTOCOMPLETE, data)

    async def click_component(self, message: Message, component: Json, *values: str) -> Interaction:
        data = {
            "custom_id": component["custom_id"],
            "component_type": component["type"],
            "values": list(values),
        }
        return await self._send_interaction(MESSAGE_COMPONENT, data, message=message.payload)

    async def submit_modal(self, source: Interaction, *values: str) -> Interaction:
        """Submit the modal that `source` opened. Inputs beyond `values` keep their defaults."""
        assert source.modal is not None, "The interaction did not open a modal"
        remaining_values = iter(values)

        def fill_input(label: Json) -> Json:
            text_input = label["component"]
            value = next(remaining_values, text_input.get("value") or "")
            component = {"type": text_input["type"], "custom_id": text_input["custom_id"]}
            return {"type": label["type"], "component": component | {"value": value}}

        components = [fill_input(label) for label in source.modal["components"]]
        data = {"custom_id": source.modal["custom_id"], "components": components}
        extra = {"message": source.event["message"]} if "message" in source.event else {}
        return await self._send_interaction(MODAL_SUBMIT, data, **extra)

    async def send_reaction(
        self, message: Message, emoji: str, *, add: bool = True, burst: bool = False
    ) -> None:
        await self.discord.gateway.dispatch_reaction(
            message, emoji, self.member, add=add, burst=burst
        )

    def _build_command(
        self, command: str, args: tuple[Any, ...], options: Json, *, focused: bool = False
    ) -> Json:
        root_name, *subcommand_names = command.split()
        spec = find_by_name(self.discord.commands, root_name)
        resolved: Json = {}
        data = node = {"id": spec["id"], "name": root_name, "type": 1, "resolved": resolved}
        for name in subcommand_names:
            spec = find_by_name(spec.get("options", []), name)
            node["options"] = [{"name": name, "type": spec["type"]}]
            node = node["options"][0]
        option_specs = spec.get("options", [])
        if any(option["type"] in SUBCOMMAND_TYPES for option in option_specs):
            raise LookupError(f"/{command} requires a subcommand")
        values = (
            dict(zip((option["name"] for option in option_specs), args, strict=False)) | options
        )
        required = {option["name"] for option in option_specs if option.get("required")}
        if (missing := required - values.keys()) and not focused:
            raise LookupError(f"/{command} requires the options {sorted(missing)}")
        node["options"] = [
            self._build_option(find_by_name(option_specs, name), value, resolved)
            | {"focused": focused}
            for name, value in values.items()
        ]
        return data

    def _build_option(self, spec: Json, value: Any, resolved: Json) -> Json:
        if choices := spec.get("choices"):
            value = find_by_name(choices, str(value))["value"]
        elif isinstance(value, str) and len(value) > (spec.get("max_length") or 6000):
            raise ValueError(f"Option {spec['name']} exceeds max_length: {len(value)} characters")
        elif isinstance(value, FakeUser):
            resolved.setdefault("users", {})[value.user["id"]] = value.user
            resolved.setdefault("members", {})[value.user["id"]] = value.member
            value = value.user["id"]
        elif isinstance(value, Upload):
            upload_id = make_snowflake()
            self.discord.uploads[upload_id] = value.content
            url = f"http://{self.discord.address}/uploads/{upload_id}/{value.name}"
            resolved.setdefault("attachments", {})[upload_id] = {
                "id": upload_id, "filename": value.name, "size": len(value.content),
                "url": url, "proxy_url": url,
            }  # fmt: skip
            value = upload_id
        return {"name": spec["name"], "type": spec["type"], "value": value}

    async def _send_interaction(
        self, interaction_type: int, data: Json, **extra: Json
    ) -> Interaction:
        if guild_id := self.channel.get("guild_id"):
            guild = {"id": guild_id, "locale": "en-US", "features": []}
            context = {"context": 0, "member": self.member, "guild_id": guild_id, "guild": guild}
        else:
            context = {"context": 2, "user": self.user}
        owners, permissions = {"0": guild_id}, self.discord.get_bot_permissions(self.channel["id"])
        if self.is_user_install:
            owners, permissions = {"1": self.user["id"]}, payloads.EMBED_LINKS
            self.discord.inaccessible_channel_ids.add(self.channel["id"])
        return await self.discord.dispatch_interaction({
            "id": make_snowflake(), "token": f"t{make_snowflake()}", "type": interaction_type,
            "version": 1, "application_id": self.discord.bot["id"], "data": data, "locale": "en-US",
            "channel_id": self.channel["id"], "channel": self.channel,
            "app_permissions": str(permissions), "authorizing_integration_owners": owners,
            "entitlements": [], "attachment_size_limit": 10 << 20, **context, **extra,
        }, wait_for_response=self.waits_for_response)  # fmt: skip


def find_by_name(items: list[Json], name: str) -> Json:
    for item in items:
        if item["name"].casefold() == name.casefold():
            return item
    raise LookupError(f"{name!r} is not in {[item['name'] for item in items]}")
