"""Finding a server program, or installing one once."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from toolkit import conda
from toolkit.errors import SetupError

MAJOR_MIN = 7
NAME, PACKAGE = "valkey", "valkey-server>=8"


def server_binary() -> Path:
    return next(server_binaries())


def server_binaries() -> Iterator[Path]:
    """Each that is on PATH, and then Automata's own, which is installed when it is asked for."""
    for name in ("valkey-server", "redis-server"):
        for folder in dict.fromkeys(os.get_exec_path()):
            if (found := shutil.which(name, path=folder)) and _major(found) >= MAJOR_MIN:
                yield Path(found).absolute()
    notice = "Installing Valkey from conda-forge, once (16 MB)."
    if not conda.programs_of(NAME) and (failure := conda.install(NAME, [PACKAGE], notice)):
        raise SetupError(
            f"Valkey could not be installed: {failure}\n"
            "Put valkey-server or redis-server 7+ on PATH, or set AUTOMATA_REDIS_URL."
        )
    yield conda.own_cache() / NAME / "bin" / "valkey-server"


def _major(program: str) -> int:
    said = subprocess.run([program, "--version"], capture_output=True, errors="replace").stdout
    return int(found[1]) if (found := re.search(r"v=(\d+)", said)) else 0
