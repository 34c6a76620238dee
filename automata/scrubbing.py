"""What is kept out of a workspace's log: the secrets of its environment and its `.env` files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from actors.redaction import redact, secret_values

ASSIGNMENT = re.compile(r"""^(?:export )?(\w+) *= *["']?([^\s"']+)""", re.MULTILINE)
SHARED_DOTENVS = (".example", ".sample", ".template", ".test")


def scrubber(folders: Iterable[Path], redis_url: str) -> Callable[[str], str]:
    known = secret_values({**os.environ, "AUTOMATA_REDIS_URL": redis_url})
    for folder in folders:
        known += [secret for values in _dotenvs(folder) for secret in secret_values(values)]

    def scrub(text: str) -> str:
        if not text.isascii():  # File names and output can hold what is not Unicode. JSON cannot.
            text = text.encode(errors="backslashreplace").decode()
        return redact(text, known=known)

    return scrub


def _dotenvs(folder: Path) -> Iterator[dict[str, str]]:
    """Read only to know what to redact: the project's tests load them, and may print them."""
    for path in (folder / ".env", *folder.glob(".env.*")):
        if path.is_file() and path.suffix not in SHARED_DOTENVS:
            with suppress(OSError):
                yield dict(ASSIGNMENT.findall(path.read_text("utf-8-sig", "replace")))
