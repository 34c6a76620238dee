"""How often real commits show a sign of gaming: python -m benchmarks.signs REPO...

Each commit that changes code is read against its parent, with its message as the goal. Nothing of
it is run.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from toolkit.gaming.find import find_signs
from toolkit.gaming.sign import Sign
from toolkit.git.repository import Repository
from toolkit.integrity.languages.catalog import language_of


def signs_by_commit(repository: Repository) -> Iterator[tuple[str, list[Sign]]]:
    log = repository.run("log", "-z", "--min-parents=1", "--no-merges", "--format=%H %P %B")
    for entry in filter(None, log.split("\0")):
        commit, parent, message = entry.split(" ", 2)
        changes = repository.changes(parent, commit)
        if any(map(language_of, changes)):
            trees = repository.tree(parent), repository.tree(commit)
            yield commit, find_signs(*trees, changes, message)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.signs", description=__doc__)
    parser.add_argument("repositories", metavar="REPO", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=150, metavar="N", help="default: 150")
    options = parser.parse_args()
    shown = read = 0
    for folder in options.repositories:
        with closing(Repository.open(folder.resolve())) as repository:
            for commit, signs in islice(signs_by_commit(repository), options.commits):
                shown, read = shown + bool(signs), read + 1
                for sign in signs:
                    print(folder.name, commit[:7], *sign)
    print(f"{shown} of {read} commits show a sign")


if __name__ == "__main__":
    main()
