"""The guard's score and speed, the speed of redaction, and what the sandbox adds.

Run with `python -m benchmarks.guard`.
"""

import compileall
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles

from actors.redaction import redact
from actors.runner.guard.policy import parse_policy
from actors.runner.sandbox import prepare_sandbox, sandbox_settings, sandbox_unavailable
from tests.guard.cases import FILES, TESTS, guard, load
from tests.guard.sandboxed import run_commands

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


def spawned() -> None:
    for package in ("automata", "actors", "events"):  # As an installed copy is.
        compileall.compile_dir(TESTS.parent / package, quiet=1)
    hook = [Path(sys.executable).with_name("automata"), "hook", "pre-tool-use"]
    bare, hooked = [], []
    for case in load(FILES[0])[::2]:
        payload = json.dumps(case | {"cwd": "/workspace"}).encode()
        bare.append(milliseconds(subprocess.run, [sys.executable, "-c", "pass"]))
        hooked.append(milliseconds(subprocess.run, hook, input=payload, capture_output=True))
    print(f"as a hook: median {median(hooked):.0f} ms; a bare Python start {median(bare):.0f} ms")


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
    spawned()
    redaction()
    if reason := sandbox_unavailable():
        sys.exit(f"The sandbox was not measured: {reason}")
    with tempfile.TemporaryDirectory() as folder:
        sandboxed(Path(folder))
