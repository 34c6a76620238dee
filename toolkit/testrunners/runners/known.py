"""The runners whose output is read. A new one takes a reader in this folder and a row here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from toolkit.testrunners.runners import go, java, javascript, python, rust, totals
from toolkit.testrunners.runners.tally import Prepared, Tally


@dataclass(frozen=True)
class Runner:
    read: Callable[[str], Tally | None]  # From framed text. None if the runner did not speak.
    # Its silence then shows a run that was cut short. `runners_in` must know it by the same name.
    always_summarises: bool = False
    quiet_when_green: bool = False
    # Whether one command that names the passing tests once does so every time.
    names_steadily: bool = True
    # To make it name each test. They must change nothing about what passes.
    variables: Callable[[Mapping[str, str]], dict[str, str]] = lambda _: {}
    # Adds what the output does not show.
    amend: Callable[[Tally | None, Prepared], Tally | None] = lambda heard, _: heard


RUNNERS = {
    "pytest": Runner(python.read_pytest, always_summarises=True, variables=python.pytest_variables),
    "unittest": Runner(python.read_unittest, always_summarises=True),
    # Jest lists the passing tests only while there is one file of them.
    "jest": Runner(javascript.read_jest, always_summarises=True, names_steadily=False),
    "vitest": Runner(javascript.read_vitest, always_summarises=True),
    "mocha": Runner(javascript.read_mocha, always_summarises=True),
    "node:test": Runner(javascript.read_node, always_summarises=True),
    "go test": Runner(
        go.read_go, always_summarises=True, variables=go.go_variables, amend=go.amend_go
    ),
    "cargo test": Runner(rust.read_cargo, always_summarises=True, variables=rust.cargo_variables),
    "nextest": Runner(rust.read_nextest),
    "maven": Runner(
        java.read_maven, quiet_when_green=True, names_steadily=False, amend=java.amend_maven
    ),
    "gradle": Runner(
        java.read_gradle, quiet_when_green=True, names_steadily=False, amend=java.amend_gradle
    ),
    "jasmine": Runner(totals.read_jasmine),
    "rspec": Runner(totals.read_rspec),
    "minitest": Runner(totals.read_minitest),
    "tap": Runner(totals.read_tap),
}
