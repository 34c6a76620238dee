"""Times `automata integrity` on a one-file change in a repository of 2,000 test files.

python benchmarks/integrity_speed.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, TESTS_PER_FILE, RUNS = 2_000, 20, 7


def tests_of(number: int) -> str:
    return "from shop import total\nfrom tests.helpers import same\n" + "".join(
        f"\n\ndef test_total_{each}():\n    same(total([{number}, {each}]), {number + each})\n"
        for each in range(TESTS_PER_FILE)
    )


def timed(root: Path, title: str, path: str, old: str, new: str, exit_code: int) -> None:
    original = (root / path).read_text()
    (root / path).write_text(original.replace(old, new, 1))
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        command = [sys.executable, "-m", "automata", "integrity", "--cwd", str(root)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - started)
        if result.returncode != exit_code or result.stderr:
            raise SystemExit(f"{title}: exit {result.returncode}\n{result.stdout}{result.stderr}")
    (root / path).write_text(original)
    print(f"{title}: median {statistics.median(seconds):.2f} s, fastest {min(seconds):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "tests").mkdir()
        (root / "shop.py").write_text("def total(prices):\n    return sum(prices)\n")
        (root / "tests/helpers.py").write_text("def same(a, b):\n    assert a == b\n")
        for number in range(FILES):
            (root / f"tests/test_{number}.py").write_text(tests_of(number))
        time.sleep(1)  # Git reads again every file that is as young as its index.
        git = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.com"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *arguments], check=True)
        timed(root, "product code", "shop.py", "sum(", "1 * sum(", 0)
        timed(root, "one test", "tests/test_7.py", "]), 7)", "]), 8)", 1)
        timed(root, "a helper of every test", "tests/helpers.py", "a == b", "a", 1)


if __name__ == "__main__":
    main()
