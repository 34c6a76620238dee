"""Diffs for the page: the list of a change's files, and one file's patch at a time."""

import re
from contextlib import closing
from functools import lru_cache
from typing import Any

from msgspec.structs import asdict

from actors.runtime.git.trees import open_root
from actors.runtime.git.unchecked_work import keep_unchecked_work
from actors.runtime.site import Site
from automata.history.diffs import recorded_change, whole_change
from projections.mission import Mission
from projections.state import State
from toolkit.errors import SetupError
from toolkit.git.command import GitError
from toolkit.git.differences import FileDifference, differences, hunks
from toolkit.integrity.paths import is_test_path

HASH = re.compile(r"[0-9a-f]{32,64}")  # An imported log could name any path, or an option of git's.
CHANGED_WITHOUT_CR = re.compile(r"^[+-].*(?<!\r)$", re.MULTILINE)
FIRST_CHARS, WHOLE_CHARS = 40_000, 2_000_000
LISTINGS_KEPT = 32


class Changes:
    """A change is named by its two trees, so an answer about one never goes stale."""

    def __init__(self, site: Site | None) -> None:
        self._site = site
        self._differences = lru_cache(LISTINGS_KEPT)(self._compare)

    def of_mission(
        self, state: State, mission: Mission, *, is_present: bool
    ) -> tuple[str, str] | None:
        """The trees of the mission's whole change, as `mission diff` has them."""
        recorded = recorded_change(mission)
        if not (self._site and is_present and recorded and all(map(HASH.fullmatch, recorded))):
            return recorded
        try:
            if mission.ended:  # A tree at work would give another answer each second.
                keep_unchecked_work(self._site, state, mission)
            with closing(open_root(self._site)) as main:
                return whole_change(self._site, main, mission)
        except GitError:
            return recorded

    def files(self, before: str, after: str) -> dict[str, Any]:
        """`files` is None where git cannot say, and the note then says why."""
        if not self._site:
            return {"files": None, "note": "A diff needs the workspace's repository."}
        try:
            found = self._differences(before, after)
        except GitError:
            return {"files": None, "note": "These checkpoints are not in the repository any more."}
        return {"files": [self._listed(file) for file in found], "note": ""}

    def patch(self, before: str, after: str, index: int, *, whole: bool = False) -> dict[str, Any]:
        """The hunks of the file at that place in the list, cut after a line."""
        found = self._differences(before, after)
        if index >= len(found):
            raise SetupError(f"The change has no file number {index}.")
        assert self._site
        with closing(open_root(self._site)) as main:
            text = self._site.log.scrub(hunks(main, before, after, found[index]))
        if CHANGED_WITHOUT_CR.search(text):  # Then the ends of lines may be what differs.
            text = text.replace("\r", "␍")
        most = WHOLE_CHARS if whole else FIRST_CHARS
        shown = text[:most]
        if len(text) > most and (last_line := shown.rfind("\n")) > most // 2:
            shown = shown[:last_line]
        return {"text": shown, "left_out": len(text) - len(shown)}

    def _compare(self, before: str, after: str) -> list[FileDifference]:
        if not (self._site and HASH.fullmatch(before) and HASH.fullmatch(after)):
            raise SetupError("A diff is between two hashes of the workspace's repository.")
        with closing(open_root(self._site)) as main:
            return differences(main, before, after)

    def _listed(self, file: FileDifference) -> dict[str, Any]:
        assert self._site
        names = {name: self._site.log.scrub(getattr(file, name)) for name in ("path", "old_path")}
        is_test = is_test_path(file.path) or is_test_path(file.old_path)
        return asdict(file) | names | {"is_test": is_test}
