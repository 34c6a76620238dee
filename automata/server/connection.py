"""Connecting to the log's server, embedded or outside, and riding out its failures."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from actors.runtime.disk_space import shortage
from automata.server.embedded import EmbeddedServer
from events.log.errors import LogLostError, ServerDownError
from events.log.servers.local import LocalServer
from events.log.servers.server import Server, SilentError, UnavailableError
from toolkit.errors import SetupError

PATIENCE_SECONDS = 20.0
RETRY_SECONDS = 0.1
COMPLAIN_SECONDS = 2.0
SLOW_RETRY_SECONDS = 0.5
COMPLAIN_AGAIN_SECONDS = 600.0


class Connection:
    """While `patient`, it waits for a failed server for ever, as an actor must."""

    def __init__(self, server: str | EmbeddedServer, workspace: str = "") -> None:
        self.patient, self._patience = False, PATIENCE_SECONDS
        self.on_waiting: Callable[[], None] = lambda: None
        self._closed, self._quiet_until = False, 0.0
        self.embedded = None if isinstance(server, str) else server
        self.server = _reach(server, workspace)

    def recover(self, error: UnavailableError, waited: float) -> None:
        if self._closed or (waited >= self._patience and not self.patient):
            raise ServerDownError(f"The log's server is not working: {self._cause(error)}")
        self.on_waiting()
        time.sleep(RETRY_SECONDS if waited < COMPLAIN_SECONDS else SLOW_RETRY_SECONDS)
        try:
            if self.embedded and not self._closed:
                if isinstance(error, SilentError):
                    self.embedded.replace_if_frozen()
                self.embedded.ensure()
        except (SetupError, OSError) as failure:
            if isinstance(failure, LogLostError) or not self.patient:
                raise
        if waited > COMPLAIN_SECONDS and time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + COMPLAIN_AGAIN_SECONDS
            said = f"The log cannot be used ({self._cause(error)}). Nothing is spent until it can."
            with contextlib.suppress(OSError):
                print(said, file=sys.stderr, flush=True)

    @contextlib.contextmanager
    def unless_down(self) -> Iterator[None]:
        """Leave the block at once if the server fails, for a caller that will look again."""
        self._patience = 0.0
        try:
            with contextlib.suppress(ServerDownError):
                yield
        finally:
            self._patience = PATIENCE_SECONDS

    def _cause(self, error: UnavailableError) -> str:
        return (self.embedded and shortage(self.embedded.folder)) or str(error)

    def close(self) -> None:
        self._closed = True
        if self.embedded:
            self.embedded.close()


def _reach(server: str | EmbeddedServer, workspace: str) -> Server:
    if isinstance(server, EmbeddedServer):
        server.ensure()
        return LocalServer(server.socket_path)
    from automata.server.outside import connect_outside
    from events.log.servers.client import ClientServer

    return ClientServer(connect_outside(server, workspace))
