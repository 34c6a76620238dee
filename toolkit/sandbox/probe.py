"""Whether a sandbox works on this machine. It is tried, because containers often forbid it."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from toolkit.errors import SetupError
from toolkit.sandbox import bubblewrap, seatbelt, tools
from toolkit.sandbox.rules import Rules
from toolkit.sandbox.stand_ins import StandIns

PROBE_SECONDS_MAX = 10


def sandbox_unavailable() -> str | None:
    """Why Claude Code's sandbox cannot work here."""
    if sys.platform == "darwin":
        return _failure([seatbelt.PROGRAM, "-p", "(version 1)(allow default)", "true"])
    if missing := _missing("bwrap", "socat"):
        return missing
    probe = [
        tools.find("bwrap") or "bwrap",
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--unshare-net",
    ]
    probe += ["--unshare-pid", "--unshare-user", "--proc", "/proc", "true"]
    return _failure(probe)


def why_unconfined(mode: str) -> str | None:
    """Why the check and `prepare` get no sandbox. Raises where that is not allowed."""
    if mode == "off":
        return "it is switched off"
    if (reason := _launcher()[1]) and mode == "required":
        raise SetupError(f"The sandbox is required for the check, but {reason}")
    return reason


def confining(rules: Rules, stand_ins: StandIns, *, sees_processes: bool = False) -> list[str]:
    """The words to put before a command."""
    if sys.platform == "darwin":
        return seatbelt.arguments(rules)
    left_out = bubblewrap.OWN_PROCESSES if sees_processes else ""
    launcher = [word for word in _launcher()[0] if word != left_out]
    return bubblewrap.arguments(launcher, rules, stand_ins)


def is_own_error(words: Sequence[str], stderr: str) -> bool:
    return stderr.startswith(f"{Path(words[0]).name}: ")


def require_started(words: Sequence[str], stderr: str) -> None:
    """Raises if a command failed because its sandbox could not be set up."""
    if is_own_error(words, stderr) and (failure := _failure([*words, "true"])):
        raise OSError(f"The check's sandbox could not be set up: {failure}")


@cache
def _launcher() -> tuple[list[str], str | None]:
    if sys.platform == "darwin":
        return [], _seatbelt_failure()
    if failure := _missing("bwrap"):
        return [], failure
    # By its full path, so that a checkout's own PATH has no say.
    for launcher in bubblewrap.launchers(tools.find("bwrap") or "bwrap"):
        if not (
            failure := _failure([*bubblewrap.arguments(launcher, {}, StandIns(Path())), "true"])
        ):
            return launcher, None
    return [], failure


def _seatbelt_failure() -> str | None:
    """Why Seatbelt does not work here, if it does not.

    Every kind of rule is tried, since Apple documents none and may change any.
    """
    with tempfile.TemporaryDirectory(prefix="automata-probe-") as name:
        top = Path(name).resolve()
        (top / "state/tree").mkdir(parents=True)
        (top / "state/log").write_text("-")
        rules: Rules = {top: "write", top / "state": "hidden", top / "state/tree": "write"}
        script = 'cd "$0/state/tree" && echo > a && cat a && ! cat ../log && ! touch ../b "$0.b"'
        return _failure([*seatbelt.arguments(rules), "/bin/sh", "-c", script, str(top)])


def _missing(*programs: str) -> str | None:
    if all(map(tools.find, programs)):
        return None
    failure = tools.provide()
    missing = " and ".join(tools.PACKAGES[each] for each in programs if not tools.find(each))
    return f"{missing} must be installed, and conda-forge failed ({failure})" if missing else None


def _failure(probe: Sequence[str]) -> str | None:
    name = Path(probe[0]).name
    try:
        result = subprocess.run(
            probe, capture_output=True, text=True, errors="replace", timeout=PROBE_SECONDS_MAX
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{name} does not run here ({error})"
    if result.returncode:
        return f"{name} does not work here ({result.stderr.strip() or result.returncode})"
    return None
