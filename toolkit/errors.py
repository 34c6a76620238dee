"""The error that entry points turn into a message and exit 2."""


class SetupError(Exception):
    """Wrong usage or set-up. The message names the cause and says what to do."""
