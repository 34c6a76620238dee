"""The workspace that a folder belongs to, and opening its log."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from automata.config.user_file import git_remote, redis_url, user_config_dir
from automata.locks import Lock, is_held
from automata.registry import Registration, home, host_name
from automata.server.embedded import EmbeddedServer, links_folder
from events.log.high_water import HighWater, Mark
from toolkit.errors import SetupError
from toolkit.git.locate import locate

if TYPE_CHECKING:
    from actors.runtime.site import Site
    from automata.server.connection import Connection
    from projections.state import State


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

    def known_id(self) -> str | None:
        return Registration(self.root, self.git_dir).known_id()

    def register(self) -> Path:
        return Registration(self.root, self.git_dir).register()

    @contextmanager
    def open(self, *, salvage: bool = False) -> Iterator["Opened"]:
        """A cold server takes 40 ms, which go to the imports here.

        A log that has lost events is refused. With `salvage` it is opened as it is, even empty.
        """
        state_dir, url = self.register(), redis_url()
        high_water = HighWater(state_dir / "high-water", outside=bool(url))
        # A server that ran before there was a mark has at least begun a log.
        begun = not url and (state_dir / "server" / "appendonlydir").exists()
        high_water.write(Mark(seq=int(begun)), if_missing=True)
        server = url or EmbeddedServer(state_dir / "server", high_water.forgive_last_commit)
        with ExitStack() as stack:
            if isinstance(server, EmbeddedServer):
                stack.callback(server.close)
                server.salvage() if salvage else server.ensure(wait=False)
            from actors.runtime.site import Site
            from automata.log_redaction import mission_mask, scrubber
            from automata.server.connection import Connection
            from automata.server.shortfall import require_no_shortfall
            from events.log.stream import Log

            scrub = scrubber({self.root, self.folder}, url)
            connection = Connection(server, state_dir.name)
            stack.pop_all()
        with closing(connection):
            log = Log(
                connection.server,
                state_dir.name,
                scrub=scrub,
                recover=connection.recover,
                high_water=None if salvage else high_water,
            )
            site = Site(
                self.root,
                state_dir,
                host_name(),
                log,
                dict(os.environ),
                protected=(home(), user_config_dir(), *_ways_to_server(url)),
                remote=git_remote(),
                masker=mission_mask,
            )
            if not salvage:
                require_no_shortfall(site, high_water)
                log.open()
            yield Opened(self, site, connection, high_water)

    def state(self) -> "State":
        return self.look()[0]

    def look(self) -> tuple["State", bool]:
        """The state, and whether anything runs. It leaves no trace in a folder that has no log."""
        if not self.known_id():
            from projections.state import State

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
    high_water: HighWater

    def lock(self, name: str) -> Lock:
        """Who may change the owner's tree holds "tree"; who hosts actors holds "fleet"."""
        return Lock(self.site.state_dir / f"{name}.lock")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Hold the workspace, to replace its log: nothing may work in it, on any host."""
        from actors.runtime.actor import beating

        site = self.site
        with self.lock("fleet") as fleet, self.lock("tree") as tree:
            others = (f"runner@{host}" for host in site.view().sync().hosts if host != site.host)
            if not (fleet.take() and tree.take()) or any(beating(site.log, x) for x in others):
                raise SetupError(
                    "Automata is at work in this workspace. Stop it on every host first."
                )
            yield

    def is_running(self, state: "State") -> bool:
        """Whether a fleet or a `run` is up. The log cannot say, since a crash writes nothing."""
        if self.site.is_home(state):
            return self.fleet_is_up()
        from actors.runtime.actor import beating

        return beating(self.site.log, "supervisor")

    def fleet_is_up(self) -> bool:
        return is_held(self.site.state_dir / "fleet.lock")


def _ways_to_server(url: str | None) -> list[Path]:
    """The short links to embedded servers, and an outside server's socket."""
    scheme, _, rest = (url or "").partition("://")
    path = "/" + rest.partition("?")[0].partition("/")[2]
    return [links_folder(), *([Path(path)] if scheme == "unix" else [])]


def _has_been_worked_in(folder: Path) -> bool:
    """An agent's turn leaves this file. A command that only looked around does not."""
    return (folder / ".automata/run/last-check.log").exists()
