"""A commit's CI results, whether they are check runs or statuses, and the logs of failures."""

import hashlib
import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from adapters.github.api import GitHub
from adapters.github.resources import CheckRun

CheckState = Literal["green", "running", "red"]
STATES: dict[str | None, CheckState] = {
    **dict.fromkeys(("success", "neutral"), "green"),
    **dict.fromkeys((None, "pending"), "running"),
    **dict.fromkeys(("failure", "error", "timed_out"), "red"),
}  # One that was skipped or cancelled says nothing.
WORST_LAST = ("green", "running", "red")
LOG_CHARS, READ_CHARS = 6000, 200_000
NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*[A-Za-z]|\r", re.MULTILINE)


class CiResult(Struct, frozen=True):
    name: str
    state: CheckState
    summary: str = ""
    run: CheckRun | None = None

    @property
    def slug(self) -> str:
        return hashlib.sha256(self.name.encode()).hexdigest()[:8]


def checks_of(api: GitHub, ref: str) -> dict[str, CiResult]:
    """By name. Where several workflows use one name, the worst counts."""
    checks = []
    for run in api.check_runs(ref):
        if state := STATES.get(run.conclusion):
            told = filter(None, (run.output.title, run.output.summary, run.output.text))
            checks.append(CiResult(run.name, state, "\n".join(told), run))
    for status in api.statuses(ref):
        if state := STATES.get(status.state):
            told = filter(None, (status.description, status.target_url))
            checks.append(CiResult(status.context, state, "\n".join(told)))
    return {check.name: check for check in sorted(checks, key=lambda c: WORST_LAST.index(c.state))}


def log_of(api: GitHub, check: CiResult, scrub: Callable[[str], str]) -> str:
    """What leads up to a job's last error, without the cleaning up that follows it."""
    log = api.job_log(check.run) if check.run else ""
    before, error, after = log.rpartition("##[error]")
    log = before + error + after.partition("\n")[0] if error else log
    text = "\n".join(filter(None, (check.summary, log)))[-READ_CHARS:]
    return scrub(NOISE.sub("", text))[-LOG_CHARS:].strip()
