"""The runners whose output is read. A new one takes a reader in this folder and a row here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from toolkit.testrunners.runners import go, java, javascript, python, rust, totals
from toolkit.testrunners.runners.tally import RunContext, Tally


@dataclass(frozen=True)
class OutputReader:
    read: Callable[[str], Tally | None]  # From framed text. None if the runner did not speak.
    # Its silence then shows a run that was cut short. `runners_in` must know it by the same name.
    always_summarises: bool = False
    quiet_when_green: bool = False
    # Whether one command that names the passing tests once does so every time.
    names_steadily: bool = True
    # To make it name each test. They must change nothing about what passes.
    variables: Callable[[Mapping[str, str]], dict[str, str]] = lambda _: {}
    # Adds what the output does not show.
    amend: Callable[[Tally | None, RunContext], Tally | None] = lambda heard, _: heard


RUNNERS = {
    "pytest": OutputReader(
        python.read_pytest, always_summarises=True, variables=python.pytest_variables
    ),
    "unittest": OutputReader(python.read_unittest, always_summarises=True),
    # Jest lists the passing tests only while there is one file of them.
    "jest": OutputReader(javascript.read_jest, always_summarises=True, names_steadily=False),
    "vitest": OutputReader(javascript.read_vitest, always_summarises=True),
    "mocha": OutputReader(javascript.read_mocha, always_summarises=True),
    "node:test": OutputReader(javascript.read_node, always_summarises=True),
    "go test": OutputReader(
        go.read_go, always_summarises=True, variables=go.go_variables, amend=go.amend_go
    ),
    "cargo test": OutputReader(
        rust.read_cargo, always_summarises=True, variables=rust.cargo_variables
    ),
    "nextest": OutputReader(rust.read_nextest),
    "maven": OutputReader(
        java.read_maven, quiet_when_green=True, names_steadily=False, amend=java.amend_maven
    ),
    "gradle": OutputReader(
        java.read_gradle, quiet_when_green=True, names_steadily=False, amend=java.amend_gradle
    ),
    "jasmine": OutputReader(totals.read_jasmine),
    "rspec": OutputReader(totals.read_rspec),
    "minitest": OutputReader(totals.read_minitest),
    "tap": OutputReader(totals.read_tap),
}
