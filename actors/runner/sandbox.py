"""Claude Code's sandbox: whether it works here, its settings, and what it broke."""

import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actors.runner.guard.policy import POLICY_FILE, Policy
from actors.runner.guard.rules import names

PROBE_SECONDS_MAX = 10


def sandbox_unavailable() -> str | None:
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


def sandbox_settings(
    policy: Policy,
    workspace: Path,
    home: Path,
    protected: Sequence[Path],
    extra_writable: Sequence[Path] = (),
) -> dict[str, Any]:
    def paths(entries: Sequence[str]) -> list[Path]:
        return [home / each[2:] if each.startswith("~/") else workspace / each for each in entries]

    grants = policy.sandbox
    writable = [workspace, Path("/tmp"), *extra_writable, *paths(grants.write)]
    writable += [home / cache for cache in names("package-cache")]
    secret = [home / entry for entry in names("secret-in-home")]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {
            "allowWrite": [str(path) for path in writable],
            "denyRead": [str(path) for path in (*secret, *protected)],
            "allowRead": [str(path) for path in (workspace, *paths(grants.read))],
        },
        "network": {"allowedDomains": [*names("registry"), *grants.domains]},
    }


def missing_grant(command: str, output: str) -> str | None:
    if found := re.search(r"(/[^\s:'\"]+)['\"]?: Read-only file system", output):
        return f'The sandbox stopped a write: add write = ["{found[1]}"] to {POLICY_FILE}.'
    return None
