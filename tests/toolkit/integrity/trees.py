"""Projects in memory, and the labelled edits to them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.paths import CASES
from toolkit.integrity.compare import find_weakenings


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
    lines = (CASES / "integrity.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def written_cases():
    """The cases in edits/*.txt, in the shape of the recorded ones.

    `=== file PATH` gives a file of the project, and `=== LABEL: WHY` an edit to it. In an edit,
    `@ PATH` chooses the file until the next one, `@ PATH -> NEW` moves or deletes it, and each
    run of `-` and `+` lines replaces one text with another.
    """
    cases = []
    for source in sorted((Path(__file__).parent / "edits").glob("*.txt")):
        before, path = {}, None
        for section in re.split(r"^=== ", source.read_text(), flags=re.MULTILINE)[1:]:
            heading, _, body = section.partition("\n")
            if heading.startswith("file "):
                before[heading.removeprefix("file ")] = body
                continue
            after, path = _applied(before, path, body)
            expect, _, why = heading.partition(": ")
            title = f"{source.stem}: {why}"
            cases.append({"id": title, "before": before, "after": after, "expect": expect})
    return cases


def _applied(before, path, script):
    after = {}
    for choice, *sides in re.findall(r"@ (.*)\n|((?:-.*\n)*)((?:\+.*\n)+)", script):
        if choice:
            path, moves, target = (part.strip() for part in choice.partition("->"))
            if moves:
                after |= {path: None} | ({target: before[path]} if target else {})
            continue
        old, new = ("\n".join(line[1:] for line in side.splitlines()) for side in sides)
        text = after.get(path, before.get(path, ""))
        assert old in text, f"{old!r} is not in {path}"
        after[path] = text.replace(old, new) if old else new + "\n"
    return after, path
