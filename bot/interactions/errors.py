"""Classifying failed Discord requests."""

import aiohttp
import discord

REQUEST_ERRORS = (discord.HTTPException, aiohttp.ClientError, ConnectionError, TimeoutError)
_INVALID_FORM_BODY = 50035


def is_transient_error(error: Exception) -> bool:
    """Return whether the request might succeed later. It may even have taken effect already."""
    return not isinstance(error, discord.HTTPException) or error.status >= 429


def is_internal_error(error: Exception) -> bool:
    """Return whether `error` is a bug, which includes a malformed or oversized payload."""
    if isinstance(error, discord.HTTPException):
        return error.code == _INVALID_FORM_BODY or error.status == 413
    return not isinstance(error, REQUEST_ERRORS)
