"""Hiding the logins in git's settings from Codex.

Its sandbox can only deny a file, and git refuses to run without its settings. So Codex itself is
started where copies stand in for them.
"""

from collections.abc import Sequence
from pathlib import Path

from adapters.agents.codex.config import why_no_sandbox
from adapters.agents.protocol import Launch
from toolkit.sandbox import bubblewrap, tools
from toolkit.sandbox.stand_ins import StandIns


def files_to_mask(launch: Launch) -> list[Path]:
    listed = launch.sandbox["credentials"]["files"] if launch.sandbox else ()
    return [Path(each["path"]) for each in listed]


def can_hide_logins(launch: Launch) -> bool:
    """Whether its own sandbox still works then. Some systems let no sandbox start another."""
    return not why_no_sandbox((*_around([], Path()), *launch.command))


def hiding(files: Sequence[Path], private: Path) -> list[str]:
    """The words to put before Codex's command. The copies go into `private`."""
    present = [path for path in files if path.is_file()]
    return _around(present, private) if present else []


def _around(files: Sequence[Path], private: Path) -> list[str]:
    return bubblewrap.hiding_git_logins(tools.find("bwrap") or "bwrap", files, StandIns(private))
