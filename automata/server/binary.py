"""Finding a server program, or installing one once."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from automata.locks import Lock
from events.errors import SetupError

MAJOR_MIN = 7


def installed_server() -> Path | None:
    for name in ("valkey-server", "redis-server"):
        if (found := shutil.which(name)) and _major(found) >= MAJOR_MIN:
            return Path(found)
    return _prefix() / "bin" / "valkey-server" if (_prefix() / "complete").exists() else None


def server_binary() -> Path:
    if found := installed_server():
        return found
    with Lock(_prefix().with_suffix(".lock")) as lock:
        lock.take(wait=True)
        if not installed_server():
            print("Installing Valkey from conda-forge, once (16 MB).", file=sys.stderr)
            # In a process of its own, whose threads and memory end with it.
            argv = [sys.executable, "-E", "-P", "-m", __name__, str(_prefix())]
            installer = subprocess.run(argv, capture_output=True, errors="replace")
            if not installed_server():
                raise SetupError(
                    f"Valkey could not be installed: {installer.stderr.strip()[-300:]}\n"
                    "Put valkey-server or redis-server 7+ on PATH, or set AUTOMATA_REDIS_URL."
                )
    return _prefix() / "bin" / "valkey-server"


def _prefix() -> Path:
    return platformdirs.user_cache_path("automata") / "valkey"


def _major(program: str) -> int:
    said = subprocess.run([program, "--version"], capture_output=True, errors="replace").stdout
    return int(found[1]) if (found := re.search(r"v=(\d+)", said)) else 0


async def _install(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    machine = VirtualPackage.detect()
    records = await solve(["conda-forge"], ["valkey-server>=8"], virtual_packages=machine)
    await install(records, prefix, show_progress=False)
    (prefix / "complete").touch()


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(Path(sys.argv[1])))
    os._exit(0)  # The library's threads can hang or crash an orderly exit.
