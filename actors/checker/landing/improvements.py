"""Commits the fleet's changes to itself on the landing branch, one file to a commit."""

import contextlib
import copy
import os
import stat
import threading
from functools import partial
from typing import NamedTuple

from actors.runtime.git.base_branch import current_tip
from actors.runtime.git.trees import open_root
from actors.runtime.port import LogPort
from actors.runtime.prompts.library import Prompts, version_of
from actors.runtime.site import Site
from events.log.stream import FencedError
from events.proposals import Change
from events.purpose import ChangeCommitted
from projections.improvements import Improvement
from projections.state import State
from toolkit.conventions.commit_style import subject_for
from toolkit.conventions.project_log import project_log
from toolkit.errors import SetupError
from toolkit.git.authorship import commit_signed_if_possible
from toolkit.git.branches import edited_tree, fast_forward
from toolkit.git.repository import Repository

GUIDE = "CLAUDE.md"
PATHS = {
    "claude_md": GUIDE,
    "prompt": ".automata/prompts/{}.md",
    "policy": ".automata/policy.toml",
    # The log puts these two in force. Their files are the record of it.
    "strategy": ".automata/learned/strategy.md",
    "setting": ".automata/learned/{}.txt",
}
ATTEMPTS = 3  # A mission may land at the same moment.


class ImprovementCommitter:
    """Makes one commit at a time, in a thread, since git may be slow."""

    def __init__(self, site: Site, port: LogPort) -> None:
        self._site, self._port = site, port
        self._taken: tuple[str, str] | None = None
        self._alone = threading.Lock()

    def attend(self, state: State) -> None:
        if not (state.standing and state.supervisor and state.supervisor.host == self._site.host):
            return
        waiting = state.improvements.latest.values()
        due = next((each for each in waiting if each.status in ("applying", "reverting")), None)
        guide = state.purpose.claude_md
        job = (due.id, due.status) if due else (GUIDE, guide)
        if (due or guide) and job != self._taken:
            read = guide if state.settings.deliver == "land" else ""  # Else none would read it.
            given = [state.settings.lands_on, copy.copy(due), read]
            threading.Thread(target=self._perform, args=given, daemon=True).start()
        self._taken = job

    def _perform(self, branch: str, improvement: Improvement | None, guide: str) -> None:
        undo = bool(improvement and improvement.status == "reverting")
        ended = partial(ChangeCommitted, improvement.id if improvement else "", undo=undo)
        with self._alone:
            for _ in range(ATTEMPTS):
                try:
                    with contextlib.closing(open_root(self._site)) as main:
                        is_due = bool(improvement or guide)
                        made = is_due and self._commit(Branch(main, branch), improvement, guide)
                    outcome = ended(made or "", shadows=self._shadowed(improvement))
                    break
                except Exception as error:  # noqa: BLE001 - missions wait for this to end
                    outcome = ended(error=str(error)[:500] or repr(error))
        with contextlib.suppress(FencedError):
            self._port.emit(outcome)

    def _commit(self, branch: "Branch", improvement: Improvement | None, guide: str) -> str:
        if not improvement:
            places = (GUIDE, f".claude/{GUIDE}")
            if any(os.path.lexists(self._site.root / p) or branch.entry(p) for p in places):
                return ""
            return branch.write(GUIDE, guide, f"Add {GUIDE}", "Drawn from the purpose.")
        change, name = improvement.change, improvement.id
        assert change
        trailer = f"Automata-Change: {self._site.log.history}/{name} {improvement.status};"
        if done := branch.find(trailer):  # Made before a crash.
            return done
        if improvement.status == "reverting":
            subject = f"Revert {name}: {improvement.target}"
            return branch.undo(
                path_of(change), improvement.commit, subject, improvement.verdict, trailer
            )
        subject = f"Try {name}: {improvement.target}"
        return branch.write(path_of(change), change.text, subject, change.reason or "-", trailer)

    def _shadowed(self, improvement: Improvement | None) -> str:
        """Prompts are read from the owner's tree, which a branch of our own does not reach."""
        change = improvement.change if improvement else None
        if not change or change.kind != "prompt":
            return ""
        theirs = version_of(Prompts(self._site.root).text(change.name))
        return "" if theirs == version_of(change.text) else theirs


def path_of(change: Change) -> str:
    return PATHS[change.kind].format(change.name)


class FileEntry(NamedTuple):
    mode: str
    blob: str


class Branch:
    """The land branch as it is now, to which one commit can be added."""

    def __init__(self, main: Repository, name: str) -> None:
        self._main, self._name, self._tip = main, name, current_tip(main, name)

    def entry(self, path: str, commit: str = "") -> FileEntry | None:
        listed = self._main.run("ls-tree", commit or self._tip, "--", path).split()
        return FileEntry(mode=listed[0], blob=listed[2]) if listed else None

    def find(self, trailer: str) -> str:
        return self._main.run("rev-list", "-1", "-F", f"--grep={trailer}", self._tip)

    def write(self, path: str, text: str, *message: str) -> str:
        before = self.entry(path)
        if before and not stat.S_ISREG(int(before.mode, 8)):
            raise SetupError(f"{path} is a link or a folder, so it was left alone.")
        content = f"{text.strip()}\n".encode()
        blob = self._main.pipe("hash-object", "-w", "--stdin", data=content).decode().strip()
        if before and before.blob == blob:
            raise SetupError(f"{path} says that already.")
        return self._advance(path, blob, message)

    def undo(self, path: str, commit: str, *message: str) -> str:
        if self.entry(path) != self.entry(path, commit):
            raise SetupError(f"{path} has been changed since, so it was left alone.")
        before = self.entry(path, f"{commit}^")
        return self._advance(path, before.blob if before else None, message)

    def _advance(self, path: str, blob: str | None, message: tuple[str, ...]) -> str:
        tree = edited_tree(self._main, self._tip, {path: blob})
        subject = subject_for(message[0], [path], project_log(self._main, self._tip))
        text = "\n\n".join((subject, *message[1:]))
        commit = commit_signed_if_possible(self._main, tree, [self._tip], text)
        fast_forward(self._main, self._name, commit)
        return commit
