"""The exception for errors that are reported to the user."""


class UserError(Exception):
    """A rejected request. The message is Markdown: pass user input through `quote_text`."""
