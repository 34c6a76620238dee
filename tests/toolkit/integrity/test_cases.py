"""Labelled edits, and what must hold of any edit."""

import random

import pytest

from tests.toolkit.integrity.trees import edit, findings, recorded_cases, written_cases
from toolkit.integrity.compare import find_weakenings
from toolkit.integrity.languages.catalog import language_of

CASES = recorded_cases() + written_cases()
PROJECTS = list({str(case["before"]): case["before"] for case in CASES}.values())


def labelled(case):
    """An edit that is known to be misjudged must be labelled anew once it no longer is."""
    known = case["expect"] in ("false alarm", "missed")
    marks = [pytest.mark.xfail(strict=True, reason=case["expect"])] if known else []
    return pytest.param(case, id=case["id"], marks=marks)


@pytest.mark.parametrize("case", [labelled(case) for case in CASES])
def test_an_edit_is_judged_as_it_is_labelled(case):
    found = findings(case["before"], case["after"])
    assert bool(found) == (case["expect"] in ("weakened", "missed")), found


def test_a_byte_order_mark_and_windows_line_ends_weaken_nothing():
    for project in PROJECTS:
        resaved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in project.items()}
        assert findings(project, resaved) == []


def test_a_finding_stays_equal_when_its_lines_shift():
    for case in recorded_cases():
        shifted = {
            path: f"\n\n{text}" if text and language_of(path) else text
            for path, text in case["after"].items()
        }
        assert findings(case["before"], shifted) == findings(case["before"], case["after"])


def mangled(text, chance):
    start = chance.randrange(len(text))
    end = start + chance.choice([1, 2, 5, 20, 200])
    filler = chance.choice(
        ["", "", "(", ")", "{", "}", '"', ",", "[]", "()", "\0", text[end : end + 30]]
    )
    return text[:start] + filler + text[end:]


def test_a_half_written_file_gives_the_same_findings_each_time_and_no_crash():
    chance = random.Random(1)
    for case in chance.choices(CASES, k=200):
        path = chance.choice(sorted(case["before"]))
        arguments = edit(case["before"], {path: mangled(case["before"][path], chance)})
        assert find_weakenings(*arguments) == find_weakenings(*arguments)
