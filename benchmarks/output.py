"""Speed of reading test output, and the fingerprint's score on recorded pairs.

Run with `python -m benchmarks.output [BYTES]`.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.toolkit.testrunners.cases import load
from toolkit.testrunners.digest import digest
from toolkit.testrunners.fingerprint import fingerprint
from toolkit.testrunners.results import read_results

PAIRS = [
    "cases/failures.jsonl",
    *(f"toolkit/testrunners/recorded/pairs-{n}.jsonl.gz" for n in (1, 2, 3, 4)),
]
SIZE = int(sys.argv[1]) if sys.argv[1:] else 10_000_000

JOBS: dict[str, Callable[[str], object]] = {
    "results": lambda text: read_results("pytest", 1, text, "", Path("/nonexistent")),
    "digest": lambda text: digest(text, ""),
    "fingerprint": lambda text: fingerprint(text, ""),
}


def repeated(template: str) -> str:
    count = SIZE // len(template.replace("<n>", "100000"))
    return "".join(template.replace("<n>", str(number)) for number in range(count))


def milliseconds(job: Callable[[str], object], text: str) -> float:
    start = time.process_time()
    job(text)
    return (time.process_time() - start) * 1000


def main() -> None:
    pairs = {path: load(path) for path in PAIRS}
    for path, cases in pairs.items():
        right = sum(
            (fingerprint(case["a"], "") == fingerprint(case["b"], "")) == (case["expect"] == "same")
            for case in cases
        )
        print(f"{path}: {right} of {len(cases)} right")

    small = [case["a"] for case in pairs[PAIRS[0]]]
    noise = repeated("2027-01-02 08:00:00,123 INFO worker <n> handled a request in 12 ms\n")
    half = len(noise) // 2
    large = {
        "a failure amid logging": f"{noise[:half]}\n{small[0]}{noise[half:]}",
        "coloured logging": repeated("\x1b[32mINFO\x1b[0m ✔ worker <n> handled a request\n"),
        "passing pytest tests": "=== short test summary info ===\n"
        + repeated("PASSED tests/unit/test_module.py::TestGroup::test_case[<n>]\n"),
        "failing Go tests": repeated("--- FAIL: TestCase<n> (0.00s)\n    a_test.go:5: got 1\n")
        + "FAIL\tdemo\t0.1s\n",
        "one line": "x" * SIZE,
    }
    print(f"\n{'CPU ms':<26}" + "".join(f"{name:>13}" for name in JOBS))
    medians = (statistics.median(milliseconds(job, t) for t in small) for job in JOBS.values())
    print(f"{'small output, median':<26}" + "".join(f"{each:13.2f}" for each in medians))
    for name, text in large.items():
        print(f"{name:<26}" + "".join(f"{milliseconds(job, text):13.0f}" for job in JOBS.values()))


if __name__ == "__main__":
    main()
