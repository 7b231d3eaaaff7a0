"""The one kind of error that is meant for a user's eyes."""


class ZotakError(Exception):
    """Its text names the cause and the next step."""


class BadValueError(ZotakError, ValueError):
    """Raised while a file or request is validated, it is reported with its place."""
