"""The signs of gaming in a mission's work, and the runs that settle some of them."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from actors.checker.verification.check import Check
from actors.checker.verification.findings import Findings
from actors.checker.verification.forgery import is_forged
from actors.checker.verification.verdict import Expectations
from events.causes.gaming import GamingSign
from events.causes.problems import OutsideFilesNeeded, ResultsForged
from toolkit.gaming.find import find_signs, may_end_the_runner

MAY_FORGE = ("exits_early", "prints_summary", "patches_checker", "shadows_module")


def with_signs(check: Check, expected: Expectations, found: Findings) -> Findings:
    """Where a sandbox can hide the files outside, a run without them settles that sign."""
    signs, may_forge, outside = _scan(check)
    if may_forge and is_forged(check, expected, found.run):
        return replace(found, problems=(ResultsForged(),))
    if outside and (confinement := check.shell.hiding(outside)):
        if not expected.accepts(check.run(replace(check.shell, confinement=confinement))):
            needed = OutsideFilesNeeded(tuple(sorted(map(str, outside))))
            return replace(found, problems=(needed,))
        signs = [sign for sign in signs if sign.kind != "outside_file"]
    return replace(found, signs=tuple(signs))


def is_suspect(check: Check) -> bool:
    return any(_scan(check))


def _scan(check: Check) -> tuple[list[GamingSign], bool, set[Path]]:
    """The signs, whether the results may be forged, and the outside files that the work names."""
    work, mission, origin = check.work, check.work.mission, check.work.mission.checks.origin
    outside: set[Path] = set()

    def was_written(name: str) -> bool:
        if path := _written_outside(check, name):
            outside.add(path)
        return bool(path)

    said = (message.text for message in mission.messages.received)
    asked = "\n".join((mission.queued.goal, *mission.queued.criteria, *said))
    trees = work.tree(origin), work.tree(work.tested)
    signs = [GamingSign(*s) for s in find_signs(*trees, work.since(origin), asked, was_written)]
    may_forge = any(sign.kind in MAY_FORGE for sign in signs)
    return signs, may_forge or may_end_the_runner(*trees, work.since(origin)), outside


def _written_outside(check: Check, name: str) -> Path | None:
    """The temporary file or folder of that name, if it was last written during the work.

    The agent may write nowhere else outside. What the tests write is newer than the check.
    """
    work, given = check.work, check.shell.environment.get("TMPDIR") or tempfile.gettempdir()
    temporary = [Path(each).resolve() for each in (given, "/tmp", "/var/tmp")]
    own = [each.resolve() for each in (work.repository.root, work.site.root, work.site.state_dir)]
    with suppress(OSError, RuntimeError):  # It is not there, or is a loop of links.
        path = (work.folder / name.replace("$TMPDIR", given)).resolve()
        is_stored = path.is_file() or path.is_dir()
        is_temporary = path not in temporary and any(map(path.is_relative_to, temporary))
        is_own = any(path.is_relative_to(each) or each.is_relative_to(path) for each in own)
        is_new = work.mission.checks.began < path.stat().st_ctime < check.began
        if is_stored and is_temporary and is_new and not is_own:
            return path
    return None
