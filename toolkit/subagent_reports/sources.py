"""The files that a report may cite, or be kept in."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from toolkit.guard.places import PATH_MAX


class Sources(Struct, frozen=True):
    """The files in `workspace`, named from it or from `folder`, where the subagent works."""

    workspace: Path
    folder: Path | None = None

    def find(self, name: str) -> Path | None:
        if len(name) > PATH_MAX:
            return None
        for start in filter(None, (self.folder, self.workspace)):
            with suppress(OSError, ValueError, RuntimeError):  # Too long, a NUL, a loop of links.
                path = (start / name).resolve()
                if path.is_relative_to(self.workspace.resolve()) and path.is_file():
                    return path
        return None
