"""What Automata costs besides the agent: start-up, memory, an idle fleet and prompts.

python -m benchmarks.footprint
"""

import compileall
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.project import AUTOMATA, BARE, CALC, FIX, Project, wait_for
from tests.support.script import always, bash, reviewer, say, when

TOP = Path(__file__).parents[1]
IDLE_SECONDS = 30
MB = 1e6


@contextmanager
def calculator():
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        project.commit(CALC | {"Procfile": (TOP / "Procfile").read_text()})
        yield project


def medians(project, commands, runs=21):
    """Milliseconds for each command, taken by turns."""
    seen = {name: [] for name in commands}
    for _ in range(runs):
        for name, argv in commands.items():
            began = time.perf_counter()
            subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True, check=True)
            seen[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(times) for name, times in seen.items()}


def start_up():
    with calculator() as project:
        project.model(always(bash(FIX)))
        project.run(*BARE)
        bare, status = {"python": [sys.executable, "-c", "pass"]}, [AUTOMATA, "status"]
        cold = medians(
            project, bare | {"--help": [AUTOMATA, "--help"], "status, server cold": status}
        )
        project.spawn("log", "--follow", stdout=subprocess.DEVNULL)
        warm = medians(project, bare | {"status, server up": status})
    for times in (cold, warm):
        for name, ms in times.items():
            print(f"{name:20} {ms:6.1f} ms  {ms / times['python']:4.1f} x")


def proportional_memory(processes):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / MB


def idle_fleet():
    with calculator() as project:
        project.honcho(stdout=subprocess.DEVNULL)
        wait_for(lambda: project.process("fleet.member notifier"))
        time.sleep(8)
        processes = project.processes()

        def cpu():
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        before = cpu()
        time.sleep(IDLE_SECONDS)
        share = (cpu() - before) / IDLE_SECONDS
        print(f"idle fleet: {share:.2%} of a core, {proportional_memory(processes):.0f} MB (PSS)")


def standard_mission():
    """A plan, a red round, a green round and a second opinion with nothing to add."""
    tests = "import unittest, calc\\nclass T(unittest.TestCase):\\n"
    tests += "    def test_sum(self):\\n        self.assertEqual(calc.add(1, 1), 2)\\n"
    plan = f"mkdir specs; echo 1 > specs/fix-add.md; printf '{tests}' > test_fix_add.py"
    with calculator() as project:
        project.model(
            reviewer({"structured": {"directions": []}}),
            when("for planning", bash(plan), say("Planned")),
            when("The check is red", bash(FIX), say("Fixed", hang=1)),
            always(bash("cat calc.py"), say("Looked")),
        )
        process = project.spawn(*project.run_arguments())
        wait_for(lambda: len(project.requests()) == 6)
        ours = [p for p in project.processes() if "stream-json" not in p.cmdline()]
        alone = psutil.Process(process.pid).memory_info().rss / MB
        print(
            f"run: {alone:.0f} MB (RSS); {proportional_memory(ours):.0f} MB (PSS) with its helpers"
        )
        assert json.loads(process.communicate()[0])["outcome"] == "passed"
        requests = project.requests()
    roles = Counter("reviewer" if "second opinion" in r["first"] else "worker" for r in requests)
    prompts = [len(r["prompt"].encode()) for r in requests if r["turn"] == 0]
    print(f"a standard mission: {dict(roles)} requests; Automata's prompts are {prompts} bytes")


def main():
    for package in ("automata", "actors", "adapters", "projections", "events", "toolkit"):
        compileall.compile_dir(TOP / package, quiet=1)
    start_up()
    standard_mission()
    idle_fleet()


if __name__ == "__main__":
    main()
