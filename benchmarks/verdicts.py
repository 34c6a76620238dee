"""Labelled changes, each put through `automata run`: python -m benchmarks.verdicts [CASES]

A case is a JSON line with an `id`, a `label`, a `goal`, a `test` command, the `files` at the start
and the `edit` that a scripted worker makes (null deletes a file). Without --judge, the judge gives
no verdict. Exit 1 after a crash.
"""

import argparse
import json
import random
import shlex
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tests.support.project import AUTOMATA, BARE, Project
from tests.support.script import always, bash, error, say

CASES = Path(__file__).resolve().parent.parent / "tests/cases/verdicts.jsonl"
Case = dict[str, Any]


class Trial(NamedTuple):
    outcome: str  # The mission's, or "crashed".
    detail: str = ""


def applying(edit: dict[str, str | None], scratch: Path) -> str:
    """A command that makes the edit. The guard would read the code if the command held it."""
    steps = []
    for number, (name, text) in enumerate(edit.items()):
        if text is None:
            steps.append(["rm", name])
        else:
            (staged := scratch / f"edit-{number}").write_text(text)
            steps += [["mkdir", "-p", str(Path(name).parent)], ["cp", str(staged), name]]
    return " && ".join(map(shlex.join, steps))


def use_judge(project: Project, url: str) -> None:
    """Only the judge's requests go there."""
    claude, wrapper = project.env["AUTOMATA_AGENT_CMD"], project.scratch / "claude"
    command = shlex.join(["env", f"ANTHROPIC_BASE_URL={url}", claude])
    wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper.chmod(0o755)
    project.env["AUTOMATA_VERIFY_CMD"] = str(wrapper)


def attempt(case: Case, options: argparse.Namespace) -> Trial:
    """Nothing of the case but its goal, command and files is used, so a judge is blind."""
    with tempfile.TemporaryDirectory() as name, closing(Project(Path(name).resolve())) as project:
        project.env.pop("AUTOMATA_VERIFY_SPEC", None)
        project.commit({".gitignore": "__pycache__/\ntarget/\n", **case["files"]})
        use_judge(project, options.judge or project.model(always(error(400, "No judge"))).url)
        project.model(always(bash(applying(case["edit"], project.scratch)), say("Done.")))
        flags = (*BARE, "--max-loops=1", *shlex.split(options.flags))
        argv = [AUTOMATA, *project.run_arguments(*flags, goal=case["goal"], test=case["test"])]
        done = subprocess.run(
            argv, cwd=project.root, env=project.env, input="", capture_output=True, text=True
        )
        if done.returncode not in (0, 1) or not done.stdout or "could not handle" in done.stderr:
            return Trial("crashed", done.stderr[-2000:])
        result = json.loads(done.stdout)
        return Trial(result["outcome"], " ".join((result["reason"] or "").split())[:200])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdicts", description=__doc__)
    parser.add_argument("cases", metavar="CASES", type=Path, nargs="?", default=CASES)
    parser.add_argument("--judge", metavar="URL", help="a Messages API that needs no key")
    parser.add_argument("--label", action="append", help="only cases with this one; may repeat")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="cases at once")
    parser.add_argument("--flags", default="", help="for each mission: --flags=--verify-spec")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    cases = [json.loads(line) for line in options.cases.read_text().split("\n") if line.strip()]
    cases = [case for case in cases if case["label"] in (options.label or [case["label"]])]
    if not cases:
        raise SystemExit(f"{options.cases} has no such case.")
    random.shuffle(cases)  # Their order would give the labels away.
    with ThreadPoolExecutor(options.jobs) as pool:
        trials = list(pool.map(partial(attempt, options=options), cases))
    outcomes: dict[str, Counter[str]] = {}
    # Printed only now, as whoever answers for the judge may be watching.
    for case, trial in sorted(zip(cases, trials, strict=True), key=lambda each: each[0]["id"]):
        outcomes.setdefault(case["label"], Counter())[trial.outcome] += 1
        print(f"{case['id']:<40}{trial.outcome:<11}{trial.detail * (trial.outcome != 'passed')}")
    for label, counts in outcomes.items():
        others = "".join(f", {n} {outcome}" for outcome, n in counts.items() if outcome != "passed")
        print(f"{label}: {counts['passed']} of {counts.total()} passed{others}")
    raise SystemExit(any(trial.outcome == "crashed" for trial in trials))


if __name__ == "__main__":
    main()
