"""How large a call may be. The guard denies one past these limits, rather than hang on it."""

COMMAND_CHARACTERS_MAX = 1_000_000
VALUE_CHARACTERS_MAX = 2_000_000  # Of one word, once it is expanded.
HANDLED_CHARACTERS_MAX = 10_000_000  # Of all arguments, input and files, with loops unrolled.
INLINE_SCRIPT_CHARACTERS_MAX = 200_000
WORDS_MAX = 30_000  # A variable counts as one, and so does a quoted text, however long.
COMMANDS_MAX = 10_000
ARGUMENTS_MAX = 10_000
PIPELINE_MAX = 100
NESTING_MAX = 50


class UnreadableError(Exception):
    """The guard cannot tell what a call would do. The message says why."""


class Limit:
    """A running count with a ceiling. `complaint` has a place for the ceiling."""

    def __init__(self, ceiling: int, complaint: str, count: int = 0) -> None:
        self.ceiling, self.complaint, self.count = ceiling, complaint, count

    def add(self, amount: int = 1) -> None:
        self.count += amount
        if self.count > self.ceiling:
            raise UnreadableError(self.complaint.format(f"{self.ceiling:,}"))


class Nesting(Limit):
    """One level deeper for the length of a `with` block."""

    def __init__(self, depth: int = 0) -> None:
        super().__init__(NESTING_MAX, "it is nested more than {} deep", depth)

    def __enter__(self) -> None:
        self.add()

    def __exit__(self, *_: object) -> None:
        self.count -= 1


def word_limit() -> Limit:
    return Limit(WORDS_MAX, "it has more than {} words, with its loops unrolled")
