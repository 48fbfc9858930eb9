"""The fake Discord REST API: routes, validation, permissions and fault injection."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable

from aiohttp import web

from tests.support import payloads
from tests.support.fake_gateway import FakeGateway
from tests.support.fake_models import (
    BOT_TOKEN,
    DISCONNECT,
    RESPONSE_TIMEOUT_SECONDS,
    DiscordState,
    Interaction,
    Message,
    RequestRecord,
)
from tests.support.fake_rate_limits import FakeRateLimits
from tests.support.payloads import Json

type Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

# Interaction callback types.
MESSAGE, DEFERRED_MESSAGE, DEFERRED_UPDATE, UPDATE, AUTOCOMPLETE_RESULT, MODAL = range(4, 10)


class ApiError(Exception):
    def __init__(self, status: int, code: int, reason: str) -> None:
        self.status, self.code, self.reason = status, code, reason


class FakeRestApi:
    def __init__(self, state: DiscordState, gateway: FakeGateway) -> None:
        self._state, self._gateway = state, gateway
        self._rate_limits = FakeRateLimits()
        self._messages_by_nonce: dict[object, Message] = {}
        self._route_names: dict[web.AbstractRoute, str] = {}

    def create_application(self) -> web.Application:
        application = web.Application(
            middlewares=[self._intercept_request], client_max_size=10 << 20
        )
        api = "/api/v10"
        commands = api + "/applications/{application}/commands"
        emojis = api + "/applications/{application}/emojis"
        callback = api + "/interactions/{id}/{token}/callback"
        webhook = api + "/webhooks/{application}/{token}"
        messages = api + "/channels/{channel}/messages"
        reaction = messages + "/{message}/reactions/{emoji}/@me"
        for method, path, name, handler in [
            ("GET", "/ws", "gateway", self._gateway.serve_connection),
            ("GET", "/ws/", "gateway", self._gateway.serve_connection),
            ("GET", "/uploads/{id}/{name}", "upload", self._get_upload),
            ("GET", api + "/users/@me", "metadata", self._get_metadata),
            ("GET", api + "/gateway/bot", "metadata", self._get_metadata),
            ("GET", api + "/oauth2/applications/@me", "metadata", self._get_metadata),
            ("GET", commands, "commands", self._handle_commands),
            ("PUT", commands, "commands", self._handle_commands),
            ("GET", emojis, "emojis", self._list_emojis),
            ("POST", emojis, "emojis", self._create_emoji),
            ("POST", callback, "callback", self._handle_callback),
            ("POST", webhook, "followup", self._create_followup),
            ("GET", webhook + "/messages/{message}", "message", self._handle_message),
            ("PATCH", webhook + "/messages/{message}", "message", self._handle_message),
            ("POST", messages, "message", self._create_channel_message),
            ("PATCH", messages + "/{message}", "message", self._handle_message),
            ("PUT", reaction, "reaction", self._add_reaction),
        ]:
            self._route_names[application.router.add_route(method, path, handler)] = name
        return application

    @web.middleware
    async def _intercept_request(
        self, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        """Record `request`, and inject the first fault that matches it."""
        route = f"{request.method} {self._route_names.get(request.match_info.route, 'unknown')}"
        self._state.request_log.append(RequestRecord(time.perf_counter(), route))
        request_line, faults = f"{request.method} {request.path}", self._state.faults
        if self._state.enforces_rate_limits and (
            delay := self._rate_limits.record_request(request)
        ):
            self._state.rate_limited_requests.append(request_line)
            return make_response({"message": "rate limited", "retry_after": delay}, 429)
        fault = next((fault for fault in faults if re.search(fault.pattern, request_line)), None)
        if not fault:
            return await self._call_handler(request, handler)
        if not fault.is_persistent:
            faults.remove(fault)
        if fault.applies_request or not fault.status:
            response = await self._call_handler(request, handler)
        await asyncio.sleep(fault.delay_seconds)
        if fault.status == DISCONNECT and request.transport:
            request.transport.close()
        body = {"message": "injected", "code": 0, "retry_after": 0.2, "global": False}
        return make_response(body, max(fault.status, 200)) if fault.status else response

    async def _call_handler(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Call `handler`, converting exceptions to Discord's error responses."""
        try:
            return await handler(request)
        except ApiError as error:
            status, code, reason = error.status, error.code, error.reason
        except web.HTTPNotFound, web.HTTPMethodNotAllowed:
            status, code, reason = 404, 0, "FakeRestApi does not implement this route"
        except ConnectionError:  # the bot process exited during the request
            return web.Response(status=400)
        self._state.rejected_requests.append(f"{request.method} {request.path}: {reason}")
        return make_response({"message": reason, "code": code}, status)

    async def _get_metadata(self, request: web.Request) -> web.Response:
        """Serve the current user, or one body that fits both the gateway and application routes."""
        if request.headers.get("Authorization") != f"Bot {BOT_TOKEN}":
            raise ApiError(401, 0, "401: Unauthorized")
        if request.path.endswith("/users/@me"):
            return make_response(self._state.bot)
        return make_response({
            "url": f"ws://{self._state.address}/ws", "shards": self._gateway.shard_count,
            "session_start_limit": {
                "total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1,
            },
            "id": self._state.bot["id"], "name": "Bot", "description": "", "icon": None, "flags": 0,
            "bot_public": True, "bot_require_code_grant": False, "verify_key": "",
            "owner": payloads.make_user("1", "Host"),
        })  # fmt: skip

    async def _handle_commands(self, request: web.Request) -> web.Response:
        if request.method == "PUT":
            definitions = await request.json()
            if payloads.MEDIA_CHANNEL in payloads.list_channel_types({"options": definitions}):
                raise ApiError(400, 50035, "Invalid Form Body: unknown channel type")
            self._state.commands = [
                payloads.make_command(definition, self._state.bot["id"])
                for definition in definitions
            ]
        return make_response(self._state.commands)

    async def _list_emojis(self, request: web.Request) -> web.Response:
        return make_response({"items": self._state.emojis})

    async def _create_emoji(self, request: web.Request) -> web.Response:
        if not self._state.accepts_emojis:  # the default, so not one of `rejected_requests`
            return make_response({"message": "Missing Permissions", "code": 50013}, 403)
        body = await request.json()
        is_name_taken = any(emoji["name"] == body["name"] for emoji in self._state.emojis)
        if is_name_taken or not re.fullmatch(r"\w{2,32}", body["name"], re.ASCII):
            raise ApiError(400, 50035, "Invalid Form Body: emoji name is invalid or taken")
        if not body["image"].startswith("data:image/"):
            raise ApiError(400, 50035, "Invalid Form Body: emoji image is not a data URI")
        emoji = payloads.make_emoji(body["name"])
        self._state.emojis.append(emoji)
        return make_response(emoji, 201)

    async def _get_upload(self, request: web.Request) -> web.Response:
        return web.Response(body=self._state.uploads[request.match_info["id"]])

    async def _handle_callback(self, request: web.Request) -> web.Response:
        interaction = self._state.interactions[request.match_info["token"]]
        body, files = await read_body(request)
        if files and self._state.upload_bytes_per_second:  # the upload counts toward the deadline
            upload_seconds = sum(map(len, files.values())) / self._state.upload_bytes_per_second
            await asyncio.sleep(upload_seconds)
            if upload_seconds > RESPONSE_TIMEOUT_SECONDS:
                raise ApiError(404, 10062, "Unknown interaction")
        if interaction.acknowledged.is_set():
            raise ApiError(400, 40060, "Interaction has already been acknowledged")
        interaction.latency_seconds = time.perf_counter() - interaction.sent_at
        if interaction.latency_seconds > self._state.response_timeout_seconds:
            raise ApiError(404, 10062, "Unknown interaction")
        event, callback_type, data = interaction.event, body["type"], body.get("data") or {}
        validate_body(data)
        if callback_type in (MESSAGE, DEFERRED_MESSAGE):
            interaction.original_response = self._state.store_message(
                event["channel_id"], data, files
            )
            interaction.is_deferred = callback_type == DEFERRED_MESSAGE
        elif callback_type in (DEFERRED_UPDATE, UPDATE):
            interaction.original_response = self._state.messages[event["message"]["id"]]
            interaction.original_response.apply_edit(data, files)
        elif callback_type == AUTOCOMPLETE_RESULT:
            interaction.choices = data["choices"]
        elif callback_type == MODAL:
            interaction.modal = data
        interaction.acknowledged.set()
        if request.query.get("with_response", "0").lower() in ("0", "false"):
            return web.Response(status=204)
        metadata = {"id": event["id"], "type": event["type"]}
        resource: Json = {"type": callback_type}
        if message := interaction.original_response:
            metadata["response_message_id"] = message.payload["id"]
            metadata["response_message_ephemeral"] = message.is_ephemeral
            metadata["response_message_loading"] = interaction.is_deferred
            resource["message"] = message.payload
        return make_response({"interaction": metadata, "resource": resource})

    async def _create_followup(self, request: web.Request) -> web.Response:
        interaction = self._get_interaction(request)
        body, files = await read_body(request)
        validate_body(body)
        if interaction.is_deferred and (placeholder := interaction.original_response):
            # The first followup replaces the placeholder, and inherits its ephemeral flag.
            interaction.is_deferred = False
            placeholder.apply_edit(body, files)
            return make_response(placeholder.payload)
        message = self._state.store_message(interaction.event["channel_id"], body, files)
        interaction.followups.append(message)
        return make_response(message.payload)

    async def _create_channel_message(self, request: web.Request) -> web.Response:
        self._require_permissions(request, payloads.SEND_MESSAGES)
        channel_id = request.match_info["channel"]
        if channel_id in self._state.locked_thread_ids:
            raise ApiError(403, 160005, "Thread is locked")
        body, files = await read_body(request)
        validate_body(body)
        body = self._drop_forbidden_embeds(request, body)
        self._state.archived_thread_ids.discard(channel_id)
        nonce = body["nonce"] if body.get("enforce_nonce") else object()
        if nonce not in self._messages_by_nonce:
            self._messages_by_nonce[nonce] = self._state.store_message(channel_id, body, files)
        return make_response(self._messages_by_nonce[nonce].payload)

    async def _handle_message(self, request: web.Request) -> web.Response:
        message = self._get_message(request)
        if request.method == "PATCH":
            body, files = await read_body(request)
            validate_body(body)
            message.apply_edit(self._drop_forbidden_embeds(request, body), files)
            interaction = self._state.interactions.get(request.match_info.get("token", ""))
            if interaction and interaction.original_response is message:
                interaction.is_deferred = False
        return make_response(message.payload)

    async def _add_reaction(self, request: web.Request) -> web.Response:
        message, emoji = self._get_message(request), request.match_info["emoji"]
        if emoji not in message.reactions:
            self._require_permissions(request, payloads.ADD_REACTIONS | payloads.READ_HISTORY)
            message.reactions.append(emoji)
            bot_member = payloads.make_member(self._state.bot, 0, [])
            await self._gateway.dispatch_reaction(message, emoji, bot_member)
        return web.Response(status=204)

    def _get_interaction(self, request: web.Request) -> Interaction:
        interaction = self._state.interactions[request.match_info["token"]]
        if interaction.is_token_expired:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        if not interaction.acknowledged.is_set():
            raise ApiError(404, 10015, "Unknown Webhook")
        return interaction

    def _get_message(self, request: web.Request) -> Message:
        message_id, is_webhook = request.match_info["message"], "token" in request.match_info
        if is_webhook:
            interaction = self._get_interaction(request)
            if interaction.original_response and message_id == "@original":
                message_id = interaction.original_response.payload["id"]
            own_messages = filter(None, [interaction.original_response, *interaction.followups])
            if all(message.payload["id"] != message_id for message in own_messages):
                raise ApiError(404, 10008, "Unknown Message")
        else:
            self._require_permissions(request, payloads.VIEW_CHANNEL)
            if request.match_info["channel"] in self._state.archived_thread_ids:
                raise ApiError(400, 50083, "Thread is archived")
        message = self._state.messages.get(message_id)
        if message is None or (message.is_ephemeral and not is_webhook):
            raise ApiError(404, 10008, "Unknown Message")
        return message

    def _drop_forbidden_embeds(self, request: web.Request, body: Json) -> Json:
        """Without Embed Links, a channel route succeeds and loses the embeds."""
        channel_id = request.match_info.get("channel")
        if channel_id and not self._state.get_bot_permissions(channel_id) & payloads.EMBED_LINKS:
            return body | {"embeds": []}
        return body

    def _require_permissions(self, request: web.Request, permissions: int) -> None:
        channel_id = request.match_info["channel"]
        if not self._state.can_access_channel(channel_id):
            raise ApiError(403, 50001, "Missing Access")
        if self._state.get_bot_permissions(channel_id) & permissions != permissions:
            raise ApiError(403, 50013, "Missing Permissions")


def make_response(body: object, status: int = 200) -> web.Response:
    # discord.py requires this exact content type, and treats a 429 without a Via header as a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 fake-discord"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


async def read_body(request: web.Request) -> tuple[Json, dict[str, bytes]]:
    if request.content_type == "application/json":
        return await request.json(), {}
    form = await request.post()
    file_fields = (field for field in form.values() if isinstance(field, web.FileField))
    files = {field.filename: field.file.read() for field in file_fields}
    return json.loads(str(form["payload_json"])), files


def validate_body(body: Json) -> None:
    if violations := payloads.list_limit_violations(body):
        raise ApiError(400, 50035, "Invalid Form Body: " + ", ".join(violations))
