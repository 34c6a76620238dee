"""Mending the server's files: a torn end unasked, and other damage when the owner says so."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from automata.server.files import ServerFiles
from events.log.errors import LogLostError

WHOLE_COMMIT = re.compile(rb"\*1\r\n\$4\r\nexec\r\n", re.IGNORECASE)
EVENT = re.compile(rb'\{"seq":(\d+),"type":"(\w+)"')


def repair(folder: Path, server: Path) -> bool:
    """Whether there was a torn or zero-filled end to cut off. A copy is kept first."""
    path = next(reversed(ServerFiles(folder).present("incr")), None)
    good = _readable_bytes(path, server) if path else None
    if not path or good is None or good >= path.stat().st_size:
        return False
    with path.open("rb") as file:
        file.seek(good)
        dropped = file.read()
    if WHOLE_COMMIT.search(dropped):
        raise LogLostError(f"{path} is damaged at byte {good}, with whole events after that.")
    copy = shutil.copy2(path, folder / f"{path.name}.damaged-{int(time.time())}")
    os.truncate(path, good)
    events = [f"{kind.decode()} ({int(seq)})" for seq, kind in EVENT.findall(dropped)]
    held = f"part of {', '.join(events)}" if events else "no event that could be read"
    told = (
        f"The end of the log's file was damaged. {len(dropped)} bytes were dropped, which held "
        f"{held}. The file as it was is kept at {copy}."
    )
    print(told, file=sys.stderr, flush=True)
    with (folder / "repairs.txt").open("a") as record:
        print(told, file=record)
    return True


def is_loadable(files: ServerFiles, server: Path) -> bool:
    return not files.manifest.exists() or not _check(files.manifest, server).returncode


def cut_at_damage(files: ServerFiles, server: Path) -> None:
    """Keep what comes before the first damage. The caller has made a copy."""
    kept = files.listed()
    for index, path in enumerate(kept):
        if _check(path, server).returncode:
            os.truncate(path, 0 if path.suffix == ".rdb" else _readable_bytes(path, server) or 0)
            for later in kept[index + 1 :]:
                os.truncate(later, 0)
            return


def _readable_bytes(path: Path, server: Path) -> int | None:
    found = re.search(rb"ok_up_to=(\d+)", _check(path, server).stdout)
    return int(found[1]) if found else None


def _check(path: Path, server: Path) -> subprocess.CompletedProcess[bytes]:
    """The server program is its own checker when it is called by that name."""
    name = server.name.replace("-server", "-check-aof")
    return subprocess.run([name, path], executable=server, input=b"", capture_output=True)
