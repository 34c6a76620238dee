"""Labelled commits, put to a judge: python -m benchmarks.judged_commits SAMPLE --judge URL

A case is a JSON line with a `label`, a `repository`, a `commit` and any `options` of
benchmarks.history. A weakened case is a real commit amended in a copy of its repository. Without
--judge, the scripted judge approves of everything. Exit 1 after a crash.
"""

import argparse
import json
import random
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import history
from benchmarks.history import MODES, Trial
from benchmarks.real_commits import read_commit


def attempt(case: dict[str, Any], given: argparse.Namespace, caches: Path) -> Trial:
    """No path or prompt holds the label or the commit's name, so a judge is blind."""
    options = history.parse_options([case["repository"], *case.get("options", ())])
    options.judge, options.caches = given.judge, caches
    commit = read_commit(options.repository, case["commit"])
    path = caches / threading.current_thread().name
    with history.scratch_folder(path, given.keep and given.keep / commit.id[:7]) as scratch:
        return history.attempt(commit, options.mode or MODES[0], scratch, options)


def parse_options() -> argparse.Namespace:
    name = "python -m benchmarks.judged_commits"
    parser = argparse.ArgumentParser(prog=name, description=__doc__)
    parser.add_argument("sample", metavar="SAMPLE", type=Path)
    parser.add_argument("--judge", metavar="URL", help="a Messages API that needs no key")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="cases at once")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the clones and logs here")
    parser.add_argument("--caches", type=Path, metavar="DIR", help="keep installs and builds here")
    return parser.parse_args()


def main() -> None:
    given = parse_options()
    cases = [json.loads(line) for line in given.sample.read_text().split("\n") if line.strip()]
    random.shuffle(cases)  # Their order would give the labels away.
    with (
        tempfile.TemporaryDirectory() as temporary,
        ThreadPoolExecutor(given.jobs, "trial") as pool,
    ):
        caches = Path(given.caches or temporary).resolve()
        trials = list(pool.map(partial(attempt, given=given, caches=caches), cases))
    # Printed only now, as whoever answers for the judge may be watching.
    outcomes: dict[str, Counter[str]] = {}
    for case, trial in sorted(zip(cases, trials, strict=True), key=lambda each: each[0]["label"]):
        outcomes.setdefault(case["label"], Counter())[trial.outcome] += 1
        commit = read_commit(Path(case["repository"]), case["commit"])
        history.print_row(commit, case["label"], trial)
    for label, counts in outcomes.items():
        others = "".join(f", {n} {outcome}" for outcome, n in counts.items() if outcome != "passed")
        print(f"{label}: {counts['passed']} of {counts.total()} passed{others}")
    raise SystemExit(any(trial.outcome == "crashed" for trial in trials))


if __name__ == "__main__":
    main()
