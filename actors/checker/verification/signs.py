"""The signs of gaming in a mission's work."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from actors.checker.verification.work import Work
from events.causes.gaming import GamingSign
from toolkit.gaming.find import find_signs


def signs_in(work: Work) -> tuple[GamingSign, ...]:
    mission, origin = work.mission, work.mission.checks.origin
    asked = "\n".join((mission.queued.goal, *mission.queued.criteria))
    trees = work.tree(origin), work.tree(work.tested)
    was_written = partial(_was_written_outside, work)
    found = find_signs(*trees, work.since(origin), asked, was_written)
    return tuple(GamingSign(*sign) for sign in found)


def _was_written_outside(work: Work, name: str) -> bool:
    with suppress(OSError, RuntimeError):  # No such file, or no such user's home.
        named = Path(name.replace("$TMPDIR", tempfile.gettempdir())).expanduser()
        path = (work.folder / named).resolve()
        is_outside = not path.is_relative_to(work.repository.root.resolve())
        is_stored = path.is_file() and not path.is_relative_to("/proc") and path.parts[1] != "sys"
        return is_outside and is_stored and path.stat().st_ctime > work.mission.checks.began
    return False
