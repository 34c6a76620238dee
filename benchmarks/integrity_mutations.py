"""Weakens one assertion at a time in real test files, and counts how many are caught.

    python -m benchmarks.integrity_mutations FOLDER [--misses]

FOLDER is as for integrity_releases. The edits are made by pattern, on the latest release of each
project, to assertions that take one line.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.integrity_releases import Release, unpack, version
from toolkit.integrity.compare import find_weakenings
from toolkit.integrity.languages.catalog import language_of
from toolkit.integrity.limits import MEMO
from toolkit.integrity.paths import is_test_path

EDITS_PER_PROJECT = 40
FILE_BYTES = 30_000  # Only to keep the run short.
ASSERTION = re.compile(
    r"\s+(assert|self\.assert|expect\(|s?t\.(assert|equal|same|deepEq|ok|Error|Fatal))"
)


def weakenings(path: str, line: str) -> Iterator[tuple[str, str]]:
    indent = line[: len(line) - len(line.lstrip())]
    yield "removed", indent + ("pass" if path.endswith(".py") else "")
    ending = "" if path.endswith((".py", ".go")) else ";"
    yield "bypassed", f"{indent}return{ending}\n{line}"
    value = re.search(r"^[^\"'`#]*?(?<![\w.])(\d+)(?![\w.])", line)
    if value and not path.endswith(".go"):  # In Go, the line holds only the message.
        yield "number changed", f"{line[: value.start(1)]}{int(value[1]) + 7}{line[value.end(1) :]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each edit that was missed")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for project in sorted(options.folder.glob("*/*")):
        release = unpack(max(project.iterdir(), key=version))
        edits = [
            (path, at, kind, new)
            for path, content in sorted(release.files.items())
            if is_test_path(path) and language_of(path) and len(content) < FILE_BYTES
            for at, line in enumerate(content.decode(errors="replace").split("\n"))
            if ASSERTION.match(line)
            and line.count("(") == line.count(")")
            and line[-1] not in ",\\[{"
            for kind, new in weakenings(path, line)
        ]
        chosen = random.Random(options.seed).sample(edits, min(len(edits), EDITS_PER_PROJECT))
        for path, at, kind, new in chosen:
            lines = release.files[path].decode(errors="replace").split("\n")
            old, lines[at] = lines[at], new
            after = Release("", release.files | {path: "\n".join(lines).encode()})
            MEMO.trim()
            found = bool(find_weakenings(release, after, [path]))
            made[project.parent.name] += 1
            caught[project.parent.name] += found
            if options.misses and not found:
                print(f"{release.name} {path}:{at + 1} {kind}: {old.strip()}")
    for language in made:
        print(f"{language}: {caught[language]} of {made[language]}")
    print(f"all: {caught.total()} of {made.total()}")


if __name__ == "__main__":
    main()
