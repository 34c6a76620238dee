"""Finding a workspace's state, which lives outside its tree and follows it when it moves."""

import os
import re
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from actors.git.locate import locate
from automata.config.user_file import read_toml, redis_url, user_config_dir
from automata.locks import Lock, is_held
from automata.server.embedded import EmbeddedServer
from events.errors import SetupError

if TYPE_CHECKING:
    from actors.site import Site
    from automata.server.connection import Connection
    from projections.state import State

ASSIGNMENT = re.compile(r"""^(?:export )?(\w+) *= *["']?([^\s"']+)""", re.MULTILINE)
SHARED_DOTENVS = (".example", ".sample", ".template", ".test")
ID = re.compile(r"[0-9a-f]{12}")


def home() -> Path:
    given = os.environ.get("AUTOMATA_HOME")
    return (
        Path(given).expanduser() if given else platformdirs.user_state_path("automata")
    ).resolve()


@dataclass(frozen=True)
class Workspace:
    root: Path
    git_dir: Path | None
    folder: Path  # Where the command was given, at or below the root.

    @classmethod
    def at(cls, folder: Path) -> "Workspace":
        root, git_dir = locate(folder)
        if not git_dir:  # A subfolder of a workspace that is outside git belongs to it.
            root = next(filter(_has_been_worked_in, (folder, *folder.parents)), root)
        if home().is_relative_to(root):
            raise SetupError(
                f"Automata's state ({home()}) must lie outside the project ({root}). "
                "Run it in a project's own folder, or set AUTOMATA_HOME."
            )
        return cls(root, git_dir, folder)

    @property
    def _marker(self) -> Path:
        return self.git_dir / "automata-id" if self.git_dir else self.root / ".automata/run/id"

    def known_id(self) -> str | None:
        """By the marker that moves with the tree, else by where it was last seen."""
        if given := os.environ.get("AUTOMATA_WORKSPACE"):
            if not ID.fullmatch(given):
                raise SetupError("AUTOMATA_WORKSPACE is not an id. `automata doctor` prints it.")
            return given
        marked = _text(self._marker)
        if ID.fullmatch(marked) and not self._is_copy_of(marked):
            return marked
        places = home().glob("workspaces/*/place")
        seen = (path for path in places if _text(path).rpartition("\n")[0] == self._place)
        return next((path.parent.name for path in seen), None)

    @property
    def _place(self) -> str:
        return f"{self.root.stat().st_ino}\n{self.root}"

    def _is_copy_of(self, name: str) -> bool:
        place = _text(home() / "workspaces" / name / "place")
        original = Path(place.rpartition("\n")[2])
        return bool(place) and _text(original) == name and not original.samefile(self._marker)

    def register(self) -> Path:
        """Its state folder, made if need be."""
        try:
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            with Lock(home() / "workspaces.lock") as lock:
                lock.take(wait=True)
                state_dir = home() / "workspaces" / (self.known_id() or uuid.uuid4().hex[:12])
                state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                _keep(state_dir / "place", f"{self._place}\n{self._marker}")
                _keep(self._marker, state_dir.name)
                if not self.git_dir:
                    _keep(self._marker.with_name(".gitignore"), "*")
                host = re.sub(r"[^\w-]", "", socket.gethostname().partition(".")[0])[:20]
                _keep(home() / "host", _text(home() / "host") or f"{host}-{uuid.uuid4().hex[:6]}")
        except OSError as error:
            raise SetupError(
                f"Automata cannot keep its state: {error}. Set AUTOMATA_HOME."
            ) from error
        return state_dir

    @contextmanager
    def open(self) -> Iterator["Opened"]:
        state_dir, url = self.register(), redis_url()
        server = url or EmbeddedServer(state_dir / "server")
        if isinstance(server, EmbeddedServer):
            server.ensure(wait=False)
        # The server starts while these are imported.
        from actors.redaction import redact, secret_values
        from actors.site import Site
        from automata.server.connection import Connection
        from events.log import Log

        own = read_toml(user_config_dir() / "config.toml")
        remote = os.environ.get("AUTOMATA_GIT_REMOTE") or str(own.get("git_remote", ""))
        known = secret_values({**os.environ, "AUTOMATA_REDIS_URL": url})
        known += [secret for values in self._dotenvs() for secret in secret_values(values)]
        connection = Connection(server)
        try:
            scrub = partial(_scrub, partial(redact, known=known))
            log = Log(connection.server, state_dir.name, scrub=scrub, recover=connection.recover)
            protected = (home(), user_config_dir())
            host = _text(home() / "host")
            site = Site(self.root, state_dir, host, log.open(), dict(os.environ), protected, remote)
            yield Opened(self, site, connection)
        finally:
            connection.close()

    def _dotenvs(self) -> Iterator[dict[str, str]]:
        """Read only to know what to redact: the project's tests load them, and may print them."""
        for folder in {self.root, self.folder}:
            for path in (folder / ".env", *folder.glob(".env.*")):
                if path.is_file() and path.suffix not in SHARED_DOTENVS:
                    with suppress(OSError):
                        yield dict(ASSIGNMENT.findall(path.read_text("utf-8-sig", "replace")))

    def state(self) -> "State":
        return self.look()[0]

    def look(self) -> tuple["State", bool]:
        """The state, and whether anything runs. It leaves no trace in a folder that has no log."""
        from projections.state import State

        if not self.known_id():
            return State(), False
        with self.open() as opened:
            view = opened.site.view()
            view.sync()
            view.save_if_due()
            return view.state, opened.is_running(view.state)


@dataclass(frozen=True)
class Opened:
    workspace: Workspace
    site: "Site"
    connection: "Connection"

    def lock(self, name: str) -> Lock:
        """Who may change the owner's tree holds "tree"; who hosts actors holds "fleet"."""
        return Lock(self.site.state_dir / f"{name}.lock")

    def is_running(self, state: "State") -> bool:
        """The log cannot say, since a crash writes nothing. Another host's fleet is taken to be."""
        return not self.site.is_home(state) or self.fleet_is_up()

    def fleet_is_up(self) -> bool:
        return is_held(self.site.state_dir / "fleet.lock")


def _has_been_worked_in(folder: Path) -> bool:
    """An agent's turn leaves this file. A command that only looked around does not."""
    return (folder / ".automata/run/last-check.log").exists()


def _scrub(redact: "partial[str]", text: str) -> str:
    """File names and agents' output can hold what is not Unicode, which JSON cannot."""
    return redact(text if text.isascii() else text.encode(errors="backslashreplace").decode())


def _text(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).strip("\n") if path.is_file() else ""


def _keep(path: Path, text: str) -> None:
    if _text(path) != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_file = path.with_name(f"{path.name}.new")
        partial_file.write_bytes(os.fsencode(text) + b"\n")
        partial_file.replace(path)
