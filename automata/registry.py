"""Which state folder is a tree's. State lives outside the tree, and follows it when it moves."""

import os
import re
import socket
import uuid
from pathlib import Path

import platformdirs

from automata.locks import Lock
from toolkit.errors import SetupError
from toolkit.files import write_whole

ID = re.compile(r"[0-9a-f]{12}")


def home() -> Path:
    """The same on every system: macOS's own place has a space, which breaks many a Makefile."""
    states = os.environ.get("XDG_STATE_HOME", "").strip() or Path.home() / ".local/state"
    default, former = Path(states, "automata"), platformdirs.user_state_path("automata")
    given = Path(os.environ.get("AUTOMATA_HOME") or default).expanduser().resolve()
    if given == default.resolve() or given == former.resolve():  # A service's file names it.
        return _moved(former, default).resolve()
    return given


def _moved(former: Path, new: Path) -> Path:
    """Where the workspaces are, once moved. A link keeps the old paths in worktrees working."""
    old, moved = former / "workspaces", new / "workspaces"
    if former == new or old.is_symlink() or not old.is_dir():
        return new
    with Lock(former / "workspaces.lock") as lock:
        lock.take(wait=True)
        try:
            if not old.is_symlink():
                new.mkdir(mode=0o700, parents=True, exist_ok=True)
                _keep(new / "host", _text(new / "host") or _text(former / "host"))
                old.rename(moved)
                old.symlink_to(moved)
        except OSError:  # It is on another disk, or both hold workspaces.
            return former if old.exists() else new
    return new


def host_name() -> str:
    """This machine's name as first registered, since a laptop's own changes with its network."""
    return _text(home() / "host")


class Registration:
    """The link between a tree and its state folder.

    The tree holds a marker with its id. Its state folder notes where the tree was last seen.
    """

    def __init__(self, root: Path, git_dir: Path | None) -> None:
        self._root, self._git_dir = root, git_dir
        self._marker = git_dir / "automata-id" if git_dir else root / ".automata/run/id"

    def known_id(self) -> str | None:
        """The workspace's id, by the marker in its tree, else by where it was last seen."""
        if given := os.environ.get("AUTOMATA_WORKSPACE"):
            if not ID.fullmatch(given):
                raise SetupError("AUTOMATA_WORKSPACE is not an id. `automata doctor` prints it.")
            return given
        marked = _text(self._marker)
        if ID.fullmatch(marked) and not self._is_copy_of(marked):
            return marked
        for note in home().glob("workspaces/*/place"):
            if _text(note).rpartition("\n")[0] == self._place:
                return note.parent.name
        return None

    def register(self) -> Path:
        """The workspace's state folder, made if need be."""
        try:
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            with Lock(home() / "workspaces.lock") as lock:
                lock.take(wait=True)
                state_dir = home() / "workspaces" / (self.known_id() or uuid.uuid4().hex[:12])
                state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                _keep(state_dir / "place", f"{self._place}\n{self._marker}")
                if not self._git_dir:
                    _keep(self._marker.with_name(".gitignore"), "*")
                _keep(self._marker, state_dir.name)
                _keep(home() / "host", host_name() or _new_host_name())
        except OSError as error:
            raise SetupError(
                f"Automata cannot keep its state: {error}. Set AUTOMATA_HOME."
            ) from error
        return state_dir

    @property
    def _place(self) -> str:
        return f"{self._root.stat().st_ino}\n{self._root}"

    def _is_copy_of(self, name: str) -> bool:
        """`cp -r` copies the marker too. The tree that still has the noted one is the original."""
        note = _text(home() / "workspaces" / name / "place")
        original = Path(note.rpartition("\n")[2])
        return bool(note) and _text(original) == name and not original.samefile(self._marker)


def _new_host_name() -> str:
    machine = re.sub(r"[^\w-]", "", socket.gethostname().partition(".")[0])[:20]
    return f"{machine}-{uuid.uuid4().hex[:6]}"


def _text(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).strip("\n") if path.is_file() else ""


def _keep(path: Path, text: str) -> None:
    if _text(path) != text:
        write_whole(path, os.fsencode(text) + b"\n", 0o644)  # A repository may be shared.
