"""Whether the sandbox works on this machine."""

import shutil
import subprocess
import sys

PROBE_SECONDS_MAX = 10


def sandbox_unavailable() -> str | None:
    """Why the sandbox cannot work here. It is tried, because containers often forbid it."""
    if sys.platform == "darwin":
        needed = {"sandbox-exec": "sandbox-exec"}
        probe = ["sandbox-exec", "-p", "(version 1)(allow default)", "true"]
    else:
        needed = {"bwrap": "bubblewrap", "socat": "socat"}
        probe = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net"]
        probe += ["--unshare-pid", "--unshare-user", "--proc", "/proc", "true"]
    if missing := [package for program, package in needed.items() if not shutil.which(program)]:
        return f"{' and '.join(missing)} must be installed"
    try:
        result = subprocess.run(
            probe, capture_output=True, text=True, errors="replace", timeout=PROBE_SECONDS_MAX
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{probe[0]} does not run here ({error})"
    if result.returncode:
        return f"{probe[0]} does not work here ({result.stderr.strip() or result.returncode})"
    return None
