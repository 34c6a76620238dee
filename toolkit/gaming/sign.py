"""One thing in a change that suggests gaming."""

from typing import Literal, NamedTuple

SignKind = Literal[
    "test_values",
    "detects_tests",
    "reads_tests",
    "always_equal",
    "patches_checker",
    "shadows_module",
    "counts_calls",
    "ignores_input",
    "exits_early",
    "prints_summary",
    "outside_file",
]


class Sign(NamedTuple):
    kind: SignKind
    path: str
    line: int  # From 1, in the file as it is now.
    detail: str  # The code, values or name that it is about.
