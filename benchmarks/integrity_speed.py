"""What integrity and the signs of gaming cost a check, in seconds of CPU.

python -m benchmarks.integrity_speed                  on generated changes
python -m benchmarks.integrity_speed REPO COMMIT...   on real commits, each against its parent

The baseline is git's own diff of the two trees. Nothing of a repository is run.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from toolkit.gaming.find import find_signs
from toolkit.git.repository import Repository
from toolkit.integrity.compare import added_tests, find_weakenings
from toolkit.integrity.limits import MEMO

FILES, TESTS_PER_FILE, FILES_CHANGED = 2_000, 20, 200
COLUMNS = ("files", "findings", "first check", "next check", "signs", "git diff")


def source_of(number: int, count: int = TESTS_PER_FILE) -> str:
    return "from shop import total\nfrom tests.helpers import same\n" + "".join(
        f"\n\ndef test_total_{each}():\n    same(total([{number}, {each}]), {number + each})\n"
        for each in range(count)
    )


def generated_commits(root: Path) -> Iterator[str]:
    """Makes each commit in turn, and gives its title."""
    git = ["git", "-C", str(root), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    start = {f"tests/test_{number}.py": source_of(number) for number in range(FILES)}
    start["shop.py"] = "def total(prices):\n    return sum(prices)\n"
    start["tests/helpers.py"] = "def same(a, b):\n    assert a == b\n"
    commits = {
        "": start,
        "product code": {"shop.py": "def total(prices):\n    return 1 * sum(prices)\n"},
        "one test": {"tests/test_7.py": source_of(7).replace("]), 7)", "]), 8)")},
        f"a test added to {FILES_CHANGED} files": {
            f"tests/test_{number}.py": source_of(number, TESTS_PER_FILE + 1)
            for number in range(10, 10 + FILES_CHANGED)
        },
        "a helper of every test": {"tests/helpers.py": "def same(a, b):\n    assert a\n"},
    }
    (root / "tests").mkdir()
    subprocess.run([*git, "init", "-q"], check=True)
    for title, files in commits.items():
        for path, text in files.items():
            (root / path).write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", title or "Start"], check=True)
        if title:
            yield title


def cpu(work: Callable[[], object]) -> str:
    began = time.process_time() + sum(os.times()[2:4])
    work()
    return f"{time.process_time() + sum(os.times()[2:4]) - began:.2f}"


def measure(root: Path, commit: str, title: str) -> None:
    with closing(Repository.open(root)) as repository:
        names = repository.tree_of(f"{commit}^"), repository.tree_of(commit)
        changes, found = repository.changes(*names), []

        def check() -> None:
            """As the checker does it, which keeps what fits the bound for the next one."""
            trees = [*map(repository.tree, names)]
            found[:] = find_weakenings(*trees, changes)
            added_tests(*trees, changes)
            MEMO.trim()

        MEMO.clear()
        seconds = [cpu(check), cpu(check)]
        seconds.append(cpu(lambda: find_signs(*map(repository.tree, names), changes, "")))
        seconds.append(cpu(lambda: repository.run("diff", "--shortstat", *names)))
    print(row(title, len(changes), len(found), *seconds), flush=True)


def row(title: str, *cells: object) -> str:
    return f"{title:<28}" + "".join(f"{cell:>13}" for cell in cells)


def main() -> None:
    gc.set_threshold(100_000)  # As in the checker.
    print(row("seconds of CPU", *COLUMNS))
    if sys.argv[1:]:
        for commit in sys.argv[2:] or ["HEAD"]:
            measure(Path(sys.argv[1]).resolve(), commit, commit[:12])
        return
    with tempfile.TemporaryDirectory() as folder:
        for title in generated_commits(root := Path(folder).resolve()):
            measure(root, "HEAD", title)


if __name__ == "__main__":
    main()
