"""Mending the end of the server's file after a power cut. Damage elsewhere is left to a person."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from events.errors import SetupError

WHOLE_COMMIT = re.compile(rb"\*1\r\n\$4\r\nexec\r\n", re.IGNORECASE)
EVENT = re.compile(rb'\{"seq":(\d+),"type":"(\w+)"')


def repair(folder: Path, server: Path) -> bool:
    """Whether there was a torn or zero-filled end to cut off. A copy is kept first."""
    files = (folder / "appendonlydir").glob("*.incr.aof")
    path = max(files, key=lambda file: int(file.name.split(".")[-3]), default=None)
    good = _readable_bytes(path, server) if path else None
    if not path or good is None or good >= path.stat().st_size:
        return False
    with path.open("rb") as file:
        file.seek(good)
        dropped = file.read()
    if WHOLE_COMMIT.search(dropped):
        raise SetupError(
            f"{path} is damaged at byte {good}, with whole events after that, so nothing was "
            "changed. Restore it from a backup, or `automata import` an export into a new home."
        )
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


def _readable_bytes(path: Path, server: Path) -> int | None:
    """The server program is its own checker when it is called by that name."""
    name = server.name.replace("-server", "-check-aof")
    checked = subprocess.run([name, path], executable=server, input=b"", capture_output=True)
    return int(found[1]) if (found := re.search(rb"ok_up_to=(\d+)", checked.stdout)) else None
