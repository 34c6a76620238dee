"""Projects in memory, and the labelled edits to them."""

import json
from dataclasses import dataclass
from pathlib import Path

from actors.checker.integrity.compare import find_weakenings


@dataclass
class Files:
    files: dict

    def paths(self):
        return sorted(self.files)

    def read(self, path):
        content = self.files.get(path)
        return content.encode() if isinstance(content, str) else content


def edit(before, changes):
    """The arguments of a comparison. A change to None deletes the file."""
    after = {path: text for path, text in (before | changes).items() if text is not None}
    return Files(before), Files(after), list(changes)


def findings(before, changes):
    return [str(each) for each in find_weakenings(*edit(before, changes))]


def recorded_cases():
    lines = (Path(__file__).parent.parent / "cases/integrity.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]
