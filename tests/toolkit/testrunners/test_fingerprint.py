import random

import pytest

from tests.toolkit.testrunners.cases import label, load, runs
from toolkit.testrunners.fingerprint import fingerprint


@pytest.mark.parametrize(
    "name",
    [
        "cases/failures.jsonl",
        *(f"toolkit/testrunners/recorded/pairs-{n}.jsonl.gz" for n in (1, 2, 3, 4)),
    ],
)
def test_recorded_pairs_are_told_apart(name):
    wrong = [
        pair["id"]
        for pair in load(name)
        if (fingerprint(pair["a"], "") == fingerprint(pair["b"], "")) != (pair["expect"] == "same")
    ]
    assert wrong == []


def noise(seed):
    chance = random.Random(seed)
    return "".join(f"handled request {chance.random()}\n" for _ in range(4000))


@pytest.mark.parametrize(
    "run", [r for r in runs("mixed") if "gradle" not in r["command"]], ids=label
)
def test_the_message_counts_and_a_flood_of_logging_does_not(run):
    output = run["stdout"] + run["stderr"]
    flooded = fingerprint(noise(1) + output, "")
    assert flooded == fingerprint(noise(2) + output, "")
    assert flooded != fingerprint(noise(1) + output.replace("MARK", "OTHER"), "")


def test_a_linters_findings_count_but_their_places_do_not():
    before = fingerprint("app.py:3:1: F401 `os` is unused\n", "")
    assert before == fingerprint("app.py:9:1: F401 `os` is unused\n", "")
    assert before != fingerprint("app.py:3:1: F401 `re` is unused\n", "")


def test_a_scripts_falling_count_is_progress():
    assert len({fingerprint(f"{count} checks failed\n", "") for count in (5, 4, 3)}) == 3
