"""What a check found: one type of result for each kind of check, and one for a check not made.

Lists of names are cut to a few hundred; the blobs `results` and `output` hold the whole.
"""

from typing import Literal

from msgspec import Struct

from events.causes.base import Sentence
from events.causes.delivery import CommitBlocked, HookName
from events.causes.doubts import Doubt
from events.causes.gaming import GamingSign
from events.causes.problems import Problem
from events.causes.rulings import ChangeFact
from events.values import Head, Inherited, TestCounts, TestName
from toolkit.integrity.weakening import Weakening

# Why a check or a landing could not be made. Empty: the project's set-up, which the text names.
# "internal" is Automata's own trouble, such as an exception or a git process that was killed.
# "disk_full" is measured when the job has failed. The next job waits for room.
Fault = Literal["", "internal", "disk_full"]


class CheckNotMade(Struct, frozen=True, omit_defaults=True, tag="not_made"):
    """The check gave no result, so nothing is known about the tree."""

    error: str
    fault: Fault = ""


class CommandResult(Struct, frozen=True, omit_defaults=True):
    """How the test command ended."""

    tested: str = ""  # The tree that it was started on.
    tree: str = ""  # The tree that it left.
    exit_code: int | None = None  # None after a timeout.
    seconds: float = 0.0
    counts: TestCounts = TestCounts()
    failing: tuple[str, ...] = ()


class HindsightResult(CommandResult, frozen=True, tag="hindsight"):
    """The tests that a second opinion led to, run on the code from before it."""

    green: bool = False  # Some of them were seen to pass.
    confirmed: bool = False  # They alone turn the check red, by a type error or in any other way.


class TreeResult(CommandResult, frozen=True):
    """What every check of the mission's own tree records."""

    checkpoint: str = ""  # A commit of `tree`.
    runs: int = 1  # Of the whole check. 0 if a run of selected tests was enough to see it fail.
    broke: bool = False  # The suite did not compile or load.
    refused: tuple[str, ...] = ()  # What the sandbox refused, as the lines that would grant it.
    side_effects: tuple[str, ...] = ()  # What the command itself changed.
    uncovered: tuple[str, ...] = ()  # What no checkpoint of the owner's tree holds.
    digest: str = ""
    fingerprint: str = ""  # Equal for two checks that failed in the same way.
    output: str = ""
    results: str = ""


class BaselineResult(TreeResult, frozen=True, tag="baseline"):
    """The tree before any work. It is neither red nor green."""

    error: str = ""  # Why no work could pass this check.
    unnamed_failures: bool = False  # It failed, and its output does not name every failure.
    spec_path: str = ""
    tests_path: str = ""  # A free name that the check would collect.
    is_target: bool = False  # It is red and runs no tests, so a plan has nothing to add.
    branch: str = ""
    onto: str = ""  # The commit that a worktree starts from.
    head: Head | None = None  # Of the owner's checkout, for work in place.
    tips: str = ""  # A blob of its refs' commits.
    prepared: tuple[str, ...] = ()  # The commands that set its worktree up.
    unprepared: tuple[str, ...] = ()  # Those of them that failed.
    inherited: tuple[Inherited, ...] = ()
    base: str = ""  # `tree` with those tests as they were, if that differs.
    shared: bool = False  # The run was another check's, of the same tree and environment.


class ChangeFacts(Struct, frozen=True, omit_defaults=True):
    """What is known of a check's weakenings."""

    facts: tuple[ChangeFact, ...] = ()  # One for each, in their order.
    ran: bool = False  # The old tests were run on the new code,
    output: str = ""  # and failed like this.
    by_fleet: bool = False  # Missions wrote every test whose old version does not pass.


class SuiteRecord(Struct, frozen=True, omit_defaults=True):
    """What a mission's checks so far have shown about running selected tests."""

    seconds: float = 0.0  # Of the latest whole run.
    skipped_rounds: int = 0  # Red rounds in a row, up to this one, with no whole run.
    whole_only: bool = False  # The selected tests end differently alone, or save no time.
    misleads: bool = False  # They end differently alone.


class JudgedResult(TreeResult, frozen=True):
    """A check of an agent's work, which is red or green."""

    green: bool = False
    problems: tuple[Problem | Sentence, ...] = ()
    doubts: tuple[Doubt | Sentence, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    otherwise_green: bool = False  # Only the weakenings make it red.
    change_facts: ChangeFacts = ChangeFacts()
    excused: tuple[Weakening, ...] = ()
    flaky: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()
    old_failures: tuple[str, ...] = ()  # They failed at the baseline, and no other test fails.
    added_tests: tuple[TestName, ...] = ()
    changes: dict[str, str] = {}  # Path -> "A", "M" or "D", since the mission began.
    unlisted: dict[str, int] = {}  # How many more there are of each, beyond those listed.
    touched: dict[str, str] = {}  # As `changes`, since the check before.
    suite: SuiteRecord = SuiteRecord()


class PlanResult(JudgedResult, frozen=True, tag="plan"):
    """Green if the check now shows what is missing, or the worker says that no test can."""

    spec: str = ""
    changed_tests: tuple[Weakening, ...] = ()  # Each round finds them again, to be ruled on.
    mends: bool = False  # Its changes have turned a red check green, and so count as work.


class QuickResult(JudgedResult, frozen=True, tag="quick"):
    """A round's work under the quick command. Green only leads to the full check."""


class HookReport(Struct, frozen=True, omit_defaults=True):
    """What the project's commit hooks made of green work that none of them refused."""

    passed: tuple[HookName, ...] = ()
    waived: tuple[HookName, ...] = ()
    blocked: CommitBlocked | None = None  # Then the work cannot be delivered yet.
    message: str = ""  # The commit's, as the commit-msg hook left it.


class FullResult(JudgedResult, frozen=True, tag="full"):
    """A round's work under the test command. Only this can pass a mission."""

    delivered: str = ""  # The tree that would land, if it passed in a clean checkout too.
    hooks: HookReport = HookReport()
    fixed: tuple[str, ...] = ()  # Tests that went from red to green.
    signs: tuple[GamingSign, ...] = ()  # In the diff since the mission began. Sought if tests pass.


RoundResult = QuickResult | FullResult
WorkResult = PlanResult | RoundResult
CheckResult = BaselineResult | WorkResult | HindsightResult | CheckNotMade
