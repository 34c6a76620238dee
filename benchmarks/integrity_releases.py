"""Compares each release of a project with the one before it, and prints what is flagged.

    python benchmarks/integrity_releases.py FOLDER [--findings]

FOLDER holds LANGUAGE/PROJECT/ARCHIVE: wheels, npm tarballs or source tarballs. They are read in
memory, and nothing in them is run.
"""

import argparse
import re
import tarfile
import time
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from toolkit.integrity.compare import find_weakenings
from toolkit.integrity.limits import MEMO
from toolkit.integrity.paths import is_test_path


@dataclass
class Release:
    name: str
    files: dict[str, bytes]

    def paths(self) -> list[str]:
        return sorted(self.files)

    def read(self, path: str) -> bytes | None:
        return self.files.get(path)


def unpack(archive: Path) -> Release:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as wheel:
            return Release(archive.name, {name: wheel.read(name) for name in wheel.namelist()})
    with tarfile.open(archive) as tar:
        files = {
            member.name.partition("/")[2]: content.read()
            for member in tar
            if member.isfile() and (content := tar.extractfile(member))
        }
    return Release(archive.name, files)


def version(archive: Path) -> list[int]:
    found = re.search(r"[-_](\d+(\.\d+)+)", archive.name)
    return [int(part) for part in found[1].split(".")] if found else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--findings", action="store_true", help="print each finding")
    parser.add_argument("--only", default="*/*", help="a pattern for LANGUAGE/PROJECT")
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    for project in sorted(options.folder.glob(options.only)):
        count = totals.setdefault(project.parent.name, Counter())
        for before, after in pairwise(map(unpack, sorted(project.iterdir(), key=version))):
            changed = [p for p in before.files | after.files if before.read(p) != after.read(p)]
            MEMO.trim()
            started = time.process_time()
            found = find_weakenings(before, after, changed)
            count.update(
                pairs=1,
                with_test_changes=any(map(is_test_path, changed)),
                flagged=bool(found),
                findings=len(found),
                milliseconds=round(1000 * (time.process_time() - started)),
            )
            for weakening in found if options.findings else ():
                print(f"{after.name}\t{weakening.path}\t{weakening.test}\t{weakening.change}")
    for language, count in totals.items():
        print(language, dict(count))


if __name__ == "__main__":
    main()
