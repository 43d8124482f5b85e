"""Errors that the user can act on."""


class DocvecsError(ValueError):
    """Names a cause and the way out. Commands print it without a traceback."""
