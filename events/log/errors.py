"""The ways in which the log can be out of reach."""

from toolkit.errors import SetupError


class ServerDownError(SetupError):
    """The log cannot be reached for now. Nothing of it is lost."""


class LogLostError(SetupError):
    """The log holds less than it once did, or its files cannot be loaded."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause}\nGoing on would reuse missions' ids and overwrite their checkpoints. Put "
            "the log back as it was, or `automata import` an export, or run `automata recover` to "
            "go on with what is left."
        )
