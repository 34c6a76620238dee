"""What a change does to a text."""

from events.causes.base import Cause


class ChangedWords(Cause, frozen=True, tag="changed_words"):
    """The sentences that a change takes out of a text, and those that it puts in."""

    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
