"""A private server per workspace: started on demand, shared, and stopped when unused."""

import hashlib
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from automata.locks import Lock
from automata.server import server_reaper
from automata.server.binary import server_binaries, server_binary
from automata.server.files import ServerFiles
from automata.server.repair import cut_at_damage, is_loadable, repair
from events.log.errors import LogLostError, ServerDownError
from toolkit.errors import SetupError

SOCKET_BYTES_MAX = 100
START_SECONDS = 30.0
POLL_SECONDS = 0.002
REWRITE_POLL_SECONDS = 0.05
LOG_BYTES_MAX = 1 << 20
FROZEN_SECONDS = 3.0  # On top of the timeout of the call that failed.
OPTIONS = {
    "port": "0",
    "unixsocket": server_reaper.SOCKET,  # Relative, because a socket's path cannot be long.
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-load-truncated": "no",  # A torn end is ours to copy, repair and report.
    "aof-use-rdb-preamble": "no",  # Plain commands, which every make and version can read.
    "pidfile": server_reaper.PID,
    "save": "",
    "maxmemory-policy": "noeviction",
    "hz": "2",
}


def links_folder() -> Path:
    return Path(f"/tmp/automata-{os.getuid()}")


class EmbeddedServer:
    def __init__(self, folder: Path, on_torn_end: Callable[[], None] = lambda: None) -> None:
        self.folder, self._files, self._on_torn_end = folder, ServerFiles(folder), on_torn_end
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._using = Lock(folder / server_reaper.USERS)
        self._using.take(shared=True, wait=True)
        self._started: list[subprocess.Popen[bytes]] = []

    @property
    def socket_path(self) -> str:
        """The socket's path, through a short private link where the real one is too long."""
        if len(os.fsencode(self.folder / server_reaper.SOCKET)) <= SOCKET_BYTES_MAX:
            return str(self.folder / server_reaper.SOCKET)
        links = links_folder()
        links.mkdir(mode=0o700, exist_ok=True)
        about = links.lstat()
        if about.st_uid != os.getuid() or about.st_mode != stat.S_IFDIR | 0o700:
            raise SetupError(f"{links} is not a private folder of yours. Remove it.")
        link = links / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16]
        with Lock(links / "lock") as lock:
            lock.take(wait=True)
            if not link.is_symlink():
                link.symlink_to(self.folder)
        return str(link / server_reaper.SOCKET)

    def ensure(self, *, wait: bool = True) -> None:
        """Start whichever of the server and its reaper is not running."""
        with Lock(self.folder / "start.lock") as starting:
            starting.take(wait=True)
            self._started = [process for process in self._started if process.poll() is None]
            with Lock(self.folder / server_reaper.REAPING) as lock:
                if lock.take():
                    self._spawn(
                        [sys.executable, "-I", "-S", server_reaper.__file__, str(lock.fd)], lock
                    )
            if wait and self._is_up():
                return
            with Lock(self.folder / server_reaper.SERVING) as lock:
                if not lock.take(wait=wait):
                    return
                self._files.require_whole()
                self._files.empty_unused_base()
                if not wait:
                    if not self._files.binary_base():
                        self._spawn_server(server_binary(), lock)
                    return
            self._load()

    def salvage(self) -> None:
        """Start on as much of damaged files as can be read. A copy of them is kept first."""
        with suppress(LogLostError):
            return self.ensure()
        files = self._files
        copy = shutil.copytree(files.folder, self.folder / f"damaged-{time.time_ns()}")
        print(f"The server's files as they were are kept in {copy}.", file=sys.stderr)
        if not (parts := files.present("base")[-1:] + files.present("incr")):
            shutil.rmtree(files.folder)
            return self.ensure()
        files.write_manifest(parts)
        with suppress(LogLostError):
            return self.ensure()
        cut_at_damage(files, server_binary())
        return self.ensure()

    def replace_if_frozen(self) -> None:
        """Kill the server if it does not answer.

        Whatever it has acknowledged is on disk, so killing it loses nothing.
        """
        with Lock(self.folder / "start.lock") as starting:
            if starting.take() and self._ping(FROZEN_SECONDS) is None:
                server_reaper.kill_server(str(self.folder))

    def _is_up(self) -> bool:
        """Waits for one that is on its way in or out."""
        with Lock(self.folder / server_reaper.SERVING) as lock:
            while not lock.take():
                if self._ping(FROZEN_SECONDS) not in (b"", b"-LOAD"):
                    return True
                time.sleep(POLL_SECONDS)
        return False

    def _load(self) -> None:
        """Start a server that can load the files.

        Any server reads files of commands. For a binary base, each in turn is tried.
        """
        files, base = self._files, self._files.binary_base()
        try:
            for binary in server_binaries() if base else [server_binary()]:
                if self._start(binary) or (self._repair(binary) and self._start(binary)):
                    return self._rewrite() if base else None
        except (LogLostError, ServerDownError):
            raise
        except SetupError as error:
            if not base:
                raise
            raise SetupError(f"No server here can read {base}. {error}") from error
        log = self.folder / "server.log"
        said = "\n".join(log.read_text(errors="replace").strip().splitlines()[-3:])
        if is_loadable(files, binary):
            raise ServerDownError(f"The server did not start. The end of {log}:\n{said}")
        other = ", or need the server that wrote them on PATH" if base else ""
        raise LogLostError(f"The files in {files.folder} are damaged{other}:\n{said}")

    def _start(self, binary: Path) -> bool:
        """Start the server. False if it gave up, as it does when it cannot load its files."""
        with Lock(self.folder / server_reaper.SERVING) as lock:
            lock.take(wait=True)
            server = self._spawn_server(binary, lock)
        while server.poll() is None and self._ping(START_SECONDS) != b"+PONG":
            time.sleep(POLL_SECONDS)
        # One that was killed from outside is started again by the next call that fails.
        return (server.returncode or 0) <= 0

    def _repair(self, binary: Path) -> bool:
        from actors.runtime.disk_space import shortage

        if short := shortage(self.folder):
            raise ServerDownError(f"The log's server cannot start: {short}. Make room.")
        if repaired := repair(self.folder, binary):
            self._on_torn_end()
        return repaired

    def _rewrite(self) -> None:
        """Have it replace its binary base. If that fails, it is tried at the next start."""
        from events.log.servers.local import LocalServer
        from events.log.servers.server import UnavailableError

        server = LocalServer(self.socket_path)
        with suppress(UnavailableError):
            server.send("BGREWRITEAOF")()
            while b"aof_rewrite_in_progress:1" in server.send("INFO", "persistence")():
                time.sleep(REWRITE_POLL_SECONDS)

    def _spawn_server(self, binary: Path, lock: Lock) -> subprocess.Popen[bytes]:
        (self.folder / server_reaper.PID).unlink(missing_ok=True)
        options = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]
        return self._spawn([str(binary), *options], lock)

    def _ping(self, seconds: float) -> bytes | None:
        """The server's answer to a ping. None if it is there and says nothing."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(seconds)
            try:
                probe.connect(self.socket_path)
                probe.sendall(b"PING\r\n")
                return probe.recv(5)
            except (TimeoutError, BlockingIOError):
                return None
            except OSError:
                return b""

    def close(self) -> None:
        if self._using.take():  # The last user need not leave it to the reaper.
            server_reaper.stop_server(self.socket_path, str(self.folder))
        self._using.close()

    def _spawn(self, argv: list[str], lock: Lock) -> subprocess.Popen[bytes]:
        """Start a child that inherits the lock.

        The child holds the lock for as long as it lives.
        """
        with (self.folder / "server.log").open("ab") as log:
            if log.tell() > LOG_BYTES_MAX:
                log.truncate(0)
            process = subprocess.Popen(
                argv,
                cwd=self.folder,
                env={"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fd],
                start_new_session=True,
            )
        self._started.append(process)
        return process
