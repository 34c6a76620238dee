"""Keeping a Mac from idle sleep while there is work."""

import os
import shutil
import subprocess
from collections.abc import Mapping


class StayAwake:
    """Where there is no `caffeinate`, it does nothing."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._program = shutil.which("caffeinate", path=environment.get("PATH"))
        self._process: subprocess.Popen[bytes] | None = None

    def set(self, *, working: bool) -> None:
        if working and self._program and not self._process:
            self._process = subprocess.Popen([self._program, "-i", "-w", str(os.getpid())])
        elif not working and (process := self._process):
            self._process = None
            process.kill()
            process.wait()
