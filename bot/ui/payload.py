"""A rendered message, independent of the route that sends it."""

import gzip
import io
import zlib
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import discord
from discord import AllowedMentions, Embed, Object, ui

from bot.engine.text import escape_markdown, truncate_text
from bot.ui.components import Component, make_view
from db.models import UserOrRole

MAX_CONTENT_LENGTH, MAX_DESCRIPTION_LENGTH, MAX_FIELD_LENGTH = 2000, 4096, 1024


class FilePayload(NamedTuple):
    name: str
    data: bytes
    alt_text: str | None = None

    def compress_if_needed(self, size_limit: int) -> FilePayload:
        if len(self.data) <= size_limit:
            return self
        return FilePayload(f"{self.name}.gz", gzip.compress(self.data))

    def to_file(self) -> discord.File:
        return discord.File(io.BytesIO(self.data), self.name, description=self.alt_text)


@dataclass
class MessagePayload:
    content: str = ""
    embed: Embed | None = None
    components: Sequence[Component] = ()
    file: FilePayload | None = None
    pings: Sequence[UserOrRole] = ()

    @cached_property
    def digest(self) -> int:
        """A checksum of what a reader sees, and never 0."""
        parts: list[object] = [self.content]
        if (embed := self.embed) is not None:
            parts += [embed.title, embed.description, embed.author.name, embed.footer.text]
        for item in self.components:
            parts += [item.custom_id, item.label if isinstance(item, ui.Button) else item.options]
        return zlib.crc32(str(parts).encode()) + 1

    def adapt_to_permissions(self, permissions: discord.Permissions) -> MessagePayload:
        """Fold an embed that Discord would drop into the content, and omit a forbidden file."""
        payload = self if permissions.attach_files else replace(self, file=None)
        if permissions.embed_links or (embed := self.embed) is None:
            return payload
        author, footer = (
            escape_markdown(text or "") for text in (embed.author.name, embed.footer.text)
        )
        parts = (self.content, author, f"**{embed.title}**", embed.description, footer)
        return replace(payload, content="\n".join(filter(None, parts)), embed=None)

    def to_send_kwargs(self) -> dict[str, Any]:
        kwargs: dict[str, Any] = {}
        if self.content:
            kwargs["content"] = truncate_text(self.content, MAX_CONTENT_LENGTH)
        if self.embed is not None:
            kwargs["embed"] = self.embed
        if self.components:
            kwargs["view"] = make_view(self.components)
        if self.file:
            kwargs["file"] = self.file.to_file()
        if self.pings:
            kwargs["allowed_mentions"] = AllowedMentions(
                everyone=False,
                users=[Object(target.id) for target in self.pings if not target.is_role],
                roles=[Object(target.id) for target in self.pings if target.is_role],
            )
        return kwargs

    def to_edit_kwargs(self) -> dict[str, Any]:
        return {
            "content": truncate_text(self.content, MAX_CONTENT_LENGTH) or None,
            "embed": self.embed,
            "view": make_view(self.components) if self.components else None,
            "attachments": [self.file.to_file()] if self.file else [],
            "allowed_mentions": AllowedMentions.none(),
        }
