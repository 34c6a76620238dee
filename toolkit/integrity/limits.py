"""How much is compared and kept, and how a file that is too big or too broken is refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from toolkit.integrity.weakening import Weakening
from toolkit.memo import Memo

FILE_CHARACTERS = 2_000_000
MEMO = Memo(8_000_000)  # What was made of each text, by its characters: about 600 MB.


class FileLimitError(Exception):
    """A file is past a limit. The message says which."""

    def finding(self, path: str) -> Weakening:
        """What cannot be compared is not taken on trust."""
        return Weakening(path, "", f"changed, and cannot be compared: {self}")


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise FileLimitError("it is nested too deeply") from None
    except IndexError:  # The parser recovered from an error by leaving a part out.
        raise FileLimitError("its syntax is broken") from None
