"""Finding a server program, or installing one once."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from automata.locks import Lock
from events.errors import SetupError

MAJOR_MIN = 7


def server_binary() -> Path:
    return next(server_binaries())


def server_binaries() -> Iterator[Path]:
    """Each that is on PATH, and then Automata's own, which is installed when it is asked for."""
    for name in ("valkey-server", "redis-server"):
        for folder in dict.fromkeys(os.get_exec_path()):
            if (found := shutil.which(name, path=folder)) and _major(found) >= MAJOR_MIN:
                yield Path(found).absolute()
    if not (_prefix() / "complete").exists():
        _install_once()
    yield _prefix() / "bin" / "valkey-server"


def _install_once() -> None:
    with Lock(_prefix().with_suffix(".lock")) as lock:
        lock.take(wait=True)
        if (_prefix() / "complete").exists():
            return
        print("Installing Valkey from conda-forge, once (16 MB).", file=sys.stderr)
        # In a process of its own, whose threads and memory end with it.
        argv = [sys.executable, "-E", "-P", "-m", __name__, str(_prefix())]
        installer = subprocess.run(argv, capture_output=True, errors="replace")
        if not (_prefix() / "complete").exists():
            raise SetupError(
                f"Valkey could not be installed: {installer.stderr.strip()[-300:]}\n"
                "Put valkey-server or redis-server 7+ on PATH, or set AUTOMATA_REDIS_URL."
            )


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
