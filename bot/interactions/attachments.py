"""Reading the text of an uploaded file."""

import asyncio
import re
from contextlib import suppress

import discord
lazy from ftfy import guess_bytes

from bot.engine.errors import UserError
from bot.engine.limits import MAX_IMPORT_KB
from bot.interactions.errors import REQUEST_ERRORS

_BINARY_CONTENT = re.compile(r"[\x00-\x08]|^%PDF|^\{\\rtf")


async def read_attachment_text(attachment: discord.Attachment) -> str:
    if attachment.size > MAX_IMPORT_KB * 1024:
        raise UserError(f"That file is too big for a sheet. The limit is {MAX_IMPORT_KB} KB.")
    try:
        data = await attachment.read()
    except REQUEST_ERRORS:
        raise UserError("Discord would not give me that file. Send it again.") from None
    return await asyncio.to_thread(decode_text, data)


def decode_text(data: bytes) -> str:
    with suppress(UnicodeError):
        text, _ = guess_bytes(data)
        if not _BINARY_CONTENT.search(text):
            return text
    raise UserError("That file is not text. Save the sheet as `.txt`, `.md`, `.csv` or `.tsv`.")
