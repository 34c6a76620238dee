"""A number with its noun, for every message that counts something."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in "1 round". `plural` is for a noun that takes more than an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
