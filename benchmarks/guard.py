"""The guard's score and speed, the speed of redaction, and what the sandbox adds.

Run with `python -m benchmarks.guard`.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles

from adapters.agents.claude.sandbox.settings import prepare_sandbox, sandbox_settings
from tests.toolkit.guard.cases import FILES, TESTS, guard, load, rule_on
from tests.toolkit.guard.sandboxed import run_commands
from toolkit.guard.policy import parse_policy
from toolkit.sandbox.probe import sandbox_unavailable
from toolkit.secrets.redaction import redact

LARGE_CALLS = {
    "here-document": ("cat > a.py <<'END'\n", "x = f(1)\n", "END"),
    "commands": ("", "ls a;", ""),
    "inline script": ("python - <<'END'\n", "print(open('a').read())\n", "END"),
}
REDACTED_TEXTS = {
    "test output": "tests/test_auth.py::test_token_expires PASSED assert key == 'order-12'\n",
    "all secrets": "password=a1B2c3D4e5f6 ",
    "near misses": "eyJ://a:token=key",
}


def milliseconds(job: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    job(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def in_process() -> None:
    judge, times = guard().judge, []
    for name in FILES:
        wrong, total = {"deny": 0, "allow": 0}, {"deny": 0, "allow": 0}
        for case in load(name):
            call = case["tool_name"], case["tool_input"], "/workspace"
            total[case["expect"]] += 1
            wrong[case["expect"]] += judge(*call).action != case["expect"]
            times.append(milliseconds(judge, *call))
        print(
            f"{name}: missed {wrong['deny']} of {total['deny']}, "
            f"wrongly denied {wrong['allow']} of {total['allow']}"
        )
    print(f"in process: median {median(times):.2f} ms, p99 {quantiles(times, n=100)[-1]:.2f} ms")


def spawned(workspace: Path, label: str) -> None:
    for package in ("automata", "toolkit"):  # As an installed copy is.
        compileall.compile_dir(TESTS.parent / package, quiet=1)
    hook = [Path(sys.executable).with_name("automata"), "hook", "pre-tool-use"]
    bare, hooked = [], []
    environment = os.environ | {"AUTOMATA_HOME": str(workspace / "state")}
    run = partial(subprocess.run, capture_output=True, env=environment)
    for case in load(FILES[0])[::2]:
        payload = json.dumps(case | {"cwd": str(workspace)}).encode()
        bare.append(milliseconds(run, [sys.executable, "-c", "pass"]))
        hooked.append(milliseconds(run, hook, input=payload))
    print(f"{label}: median {median(hooked):.1f} ms; a bare Python start {median(bare):.1f} ms")


def hooks(workspace: Path) -> None:
    spawned(workspace, "as a hook")
    (workspace / ".automata").mkdir()
    shutil.copy(TESTS.parent / "examples/policy.toml", workspace / ".automata")
    spawned(workspace, "as a hook with a policy")


def largest() -> None:
    for name, (start, line, end) in LARGE_CALLS.items():
        command = start + line * (990_000 // len(line)) + end
        print(f"1 MB of {name}: {milliseconds(rule_on, command):.0f} ms")


def redaction() -> None:
    for name, line in REDACTED_TEXTS.items():
        small, large = (milliseconds(redact, line * (size // len(line))) for size in (10**6, 10**7))
        print(f"redacting {name}: 1 MB {small:.0f} ms, 10 MB {large:.0f} ms")


def sandboxed(root: Path) -> None:
    workspace, home, log = root / "workspace", root / "home", root / "requests.jsonl"
    home.mkdir()
    subprocess.run(["git", "init", "-q", workspace], check=True)
    variables = prepare_sandbox(parse_policy(""), workspace, home, root / "preamble.sh")
    settings = sandbox_settings(parse_policy(""), workspace, home, [])
    for name, sandbox in (("off", {"enabled": False}), ("on", settings)):
        starts, calls = [], []
        for _ in range(5):
            start = time.time()
            run_commands(["true"] * 10, workspace, home, sandbox, variables, log)
            times = [json.loads(line)["time"] for line in log.read_text().splitlines()]
            log.unlink()
            starts.append((times[0] - start) * 1000)
            calls += [(after - before) * 1000 for before, after in pairwise(times)]
        print(f"sandbox {name}: start {median(starts):.0f} ms, a Bash call {median(calls):.0f} ms")


if __name__ == "__main__":
    in_process()
    with tempfile.TemporaryDirectory() as folder:
        hooks(Path(folder))
    largest()
    redaction()
    if reason := sandbox_unavailable():
        print(f"The sandbox was not measured: {reason}")
    else:
        with tempfile.TemporaryDirectory() as folder:
            sandboxed(Path(folder))
