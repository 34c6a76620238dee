"""The embedded server's append-only files: a base, increments, and a manifest that lists them."""

import os
import re
from pathlib import Path

from events.log.errors import LogLostError
from toolkit.files import write_whole

PART = re.compile(r"appendonly\.aof\.(\d+)\.(base|incr)\.(?:aof|rdb)")
BINARY_FORMATS = (b"REDIS", b"VALKEY")  # How an RDB file begins.
NO_KEYS_BYTES_MAX = 128


class ServerFiles:
    """Change them only while no server is running."""

    def __init__(self, server_folder: Path) -> None:
        self.folder = server_folder / "appendonlydir"
        self.manifest = self.folder / "appendonly.aof.manifest"

    def listed(self) -> list[Path]:
        """The files that the manifest lists, in the order in which they are loaded."""
        text = self.manifest.read_text(errors="replace") if self.manifest.exists() else ""
        names = re.findall(r"^file (\S+) seq \d+ type [bi]\b.*\n", text, re.MULTILINE)
        return [self.folder / name for name in names if PART.fullmatch(name)]

    def present(self, kind: str) -> list[Path]:
        """The files on disk of the kind "base" or "incr", the oldest first."""
        found = self.folder.glob(f"*.{kind}.*")
        return sorted((path for path in found if PART.fullmatch(path.name)), key=_number)

    def require_whole(self) -> None:
        """Raise if the manifest and the files on disk disagree.

        A server would take files that its manifest does not list for unused, and empty them.
        """
        listed = self.listed()
        if missing := [path for path in listed if not path.exists()]:
            raise LogLostError(f"The log's file {missing[0]} is missing.")
        for kind in ("base", "incr"):
            numbers = [_number(path) for path in listed if f".{kind}." in path.name]
            # A rewrite that was cut short can leave a newer base, which repeats what is listed.
            newer = [] if numbers and kind == "base" else self.present(kind)
            if any(_number(path) > max(numbers, default=0) and _has_keys(path) for path in newer):
                state = "does not list the log's files" if self.manifest.exists() else "is missing"
                raise LogLostError(f"{self.manifest} {state}. `automata recover` writes it anew.")

    def write_manifest(self, parts: list[Path]) -> None:
        kinds = ((path, "b" if ".base." in path.name else "i") for path in parts)
        lines = [f"file {path.name} seq {_number(path)} type {kind}\n" for path, kind in kinds]
        write_whole(self.manifest, "".join(lines).encode())

    def binary_base(self) -> Path | None:
        """A base in the RDB format, which only some versions of one make of server can read."""
        for path in self.listed()[:1]:
            with path.open("rb") as file:
                if file.read(8).startswith(BINARY_FORMATS):
                    return path
        return None

    def empty_unused_base(self) -> None:
        """Empty a first base file, so that any server can read it.

        A server's first base holds only its version, and any server reads an empty one.
        """
        if (base := self.binary_base()) and not _has_keys(base):
            os.truncate(base, 0)


def _number(path: Path) -> int:
    return int(path.name.split(".")[2])


def _has_keys(path: Path) -> bool:
    return path.stat().st_size > (NO_KEYS_BYTES_MAX if path.name.endswith(".1.base.rdb") else 0)
