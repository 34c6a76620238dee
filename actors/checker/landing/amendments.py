"""Commits the fleet's changes to itself on the landing branch, one file to a commit."""

import contextlib
import copy
import os
import tempfile
import threading
from functools import partial
from pathlib import Path

from actors.checker.landing.branches import fast_forward
from actors.checker.landing.following import current_tip
from actors.git.repository import Repository
from actors.git.trees import open_root
from actors.loop import Actor
from actors.prompts.library import Prompts, version_of
from events.errors import SetupError
from events.log import FencedError
from events.proposals import Change
from events.purpose import ChangeCommitted
from events.settings import OWN_BRANCH
from projections.improvements import Improvement
from projections.state import State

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


class Amender:
    def __init__(self, checker: Actor) -> None:
        self._checker, self._site = checker, checker.site
        self._taken: tuple[str, str] | None = None
        self._alone = threading.Lock()

    def attend(self, state: State) -> None:
        if not (state.standing and state.supervisor and state.supervisor.host == self._site.host):
            return
        waiting = state.improvements.latest.values()
        due = next((each for each in waiting if each.status in ("applying", "reverting")), None)
        job = (due.id, due.status) if due else ("", state.purpose.claude_md)
        if job != self._taken and job[1]:
            branch = state.settings.land_branch or OWN_BRANCH
            given = [branch, copy.copy(due), state.purpose.claude_md]
            threading.Thread(target=self._perform, args=given, daemon=True).start()
        self._taken = job

    def _perform(self, branch: str, improvement: Improvement | None, guide: str) -> None:
        undo = bool(improvement and improvement.status == "reverting")
        ended = partial(ChangeCommitted, improvement.id if improvement else "", undo=undo)
        with self._alone:
            for _ in range(ATTEMPTS):
                try:
                    with contextlib.closing(open_root(self._site)) as main:
                        commit = self._commit(Branch(main, branch), improvement, guide)
                    outcome = ended(commit, shadows=self._shadowed(improvement))
                    break
                except Exception as error:  # noqa: BLE001 - missions wait for this to end
                    outcome = ended(error=str(error)[:500] or repr(error))
        with contextlib.suppress(FencedError):
            self._checker.writer.commit([outcome])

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


class Branch:
    def __init__(self, main: Repository, name: str) -> None:
        self._main, self._name, self._tip = main, name, current_tip(main, name)

    def entry(self, path: str, commit: str = "") -> list[str]:
        """The file's mode, kind and hash, or nothing."""
        return self._main.run("ls-tree", commit or self._tip, "--", path).split()[:3]

    def find(self, trailer: str) -> str:
        return self._main.run("rev-list", "-1", "-F", f"--grep={trailer}", self._tip)

    def write(self, path: str, text: str, *message: str) -> str:
        before = self.entry(path)
        if before and not before[0].startswith("100"):
            raise SetupError(f"{path} is a link or a folder, so it was left alone.")
        with tempfile.NamedTemporaryFile() as content:
            Path(content.name).write_bytes(f"{text.strip()}\n".encode())
            blob = self._main.run("hash-object", "-w", "--no-filters", content.name)
        if blob in before:
            raise SetupError(f"{path} says that already.")
        return self._advance(path, blob, message)

    def undo(self, path: str, commit: str, *message: str) -> str:
        if self.entry(path) != self.entry(path, commit):
            raise SetupError(f"{path} has been changed since, so it was left alone.")
        return self._advance(path, "".join(self.entry(path, f"{commit}^")[2:]), message)

    def _advance(self, path: str, blob: str, message: tuple[str, ...]) -> str:
        with tempfile.TemporaryDirectory(prefix="automata-index-") as scratch:
            run = partial(self._main.run, index=Path(scratch, "index"))
            run("read-tree", self._tip)
            how = ("--add", "--cacheinfo", "100644", blob) if blob else ("--force-remove",)
            run("update-index", *how, path)
            tree = run("write-tree")
        paragraphs = (part for text in message for part in ("-m", text.replace("\0", "")))
        commit = self._main.run("commit-tree", tree, "-p", self._tip, *paragraphs)
        fast_forward(self._main, self._name, commit)
        return commit
