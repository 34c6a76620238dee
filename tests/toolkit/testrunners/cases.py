"""Recorded output of real test runners. The labels are model-labelled."""

import gzip
import json

from tests.support.paths import ROOT

TESTS = ROOT / "tests"


def load(name):
    data = (TESTS / name).read_bytes()
    return list(
        map(json.loads, (gzip.decompress(data) if name.endswith(".gz") else data).splitlines())
    )


# One suite in each language: `adds` and `inner` pass, `later` is skipped, and `breaks` fails with
# MARK when the situation is mixed. When it is `exits`, `inner` ends the process with code 0.
RUNS = load("toolkit/testrunners/recorded/runs.jsonl.gz")


def runs(situation):
    return [run for run in RUNS if run["situation"] == situation]


def label(run):
    return f"{run['command']} {run['variant']}".strip()
