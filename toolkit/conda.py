"""Installing programs from conda-forge into Automata's own cache, once."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

INSTALL_SECONDS_MAX = 600


def own_cache() -> Path:
    return platformdirs.user_cache_path("automata")


def programs_of(name: str) -> Path | None:
    """The folder with an installation's programs, if it is whole."""
    return own_cache() / name / "bin" if (own_cache() / name / "complete").exists() else None


def install(name: str, packages: Sequence[str], notice: str) -> str:
    """Why it failed, if it did. Of several processes that ask at once, one installs."""
    try:
        own_cache().mkdir(parents=True, exist_ok=True)
        with (own_cache() / f"{name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if programs_of(name):
                return ""
            sys.stderr.write(f"{notice}\n")
            # In a process of its own, whose threads and memory end with it.
            argv = [sys.executable, "-E", "-P", __file__, str(own_cache() / name), *packages]
            done = subprocess.run(
                argv, capture_output=True, errors="replace", timeout=INSTALL_SECONDS_MAX
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return "" if programs_of(name) else done.stderr.strip()[-300:] or f"exit {done.returncode}"


async def _install(prefix: Path, packages: Sequence[str]) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    # Files are hard links into the cache of packages, so that has to be as safe as they are.
    await rattler.install(records, prefix, prefix.with_name("packages"), show_progress=False)
    (prefix / "complete").touch()


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # The library's threads can hang or crash an orderly exit.
