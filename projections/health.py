"""How missions have gone, and the friction that they met, each under a key for its pattern."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from events.base import MissionEvent
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    CommandResult,
    JudgedResult,
    PlanResult,
)
from events.checks import CheckFinished, LandingFinished
from events.missions import MissionEnded, SpecVerified, TestChangeRuled
from events.owner import MissionReverted, RequestOpened, RolledBack, Steered
from events.pulls import PullClosed
from events.system import ActorFailed
from events.turns import LoopNoticed, ToolDenied, TurnEnded, TurnRequested
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.rules.judging import is_owners_alone
from projections.text.wording import render

FRICTIONS_MAX = 500
RESULTS_MAX = 200
TREND_MISSIONS = 5
SUMMARY_CHARS = 700
STALLS = ("stagnated", "exhausted", "over_budget")
SLOW_CHECK_SECONDS = 600
TURN_FRICTION = {
    "incomplete": "error:agent-crashed",
    "rejected": "error:request-rejected",
    "timed_out": "slow:turn-timed-out",
    "lost": "context:turn-lost",
}


class Friction(Struct, frozen=True):
    seq: int
    mission: str
    key: str
    detail: str
    sequel: str = ""  # What the judge or the owner then said.


class Result(Struct, frozen=True):
    """How one mission ended."""

    seq: int
    mission: str
    outcome: str
    rounds: int
    cost_usd: float
    keys: tuple[str, ...]  # Of its frictions.
    started: int = 0  # The event at which the fleet took it up. 0 for a `run`.
    summary: str = ""
    tests_added: int | None = None  # None unless it passed, and wrote its tests itself.
    defect_found: bool = False


class Health(Struct):
    frictions: list[Friction] = []  # The latest; one per mission and key.
    results: list[Result] = []  # The latest.
    failures: list[ActorFailed] = []  # The latest.
    forgiven: int = 0  # The owner has seen the results up to this event.
    started: dict[str, int] = {}  # Of the fleet's missions that have yet to end.
    addressed: dict[str, int] = {}  # Key -> the event up to which an improvement has seen it.

    def note(self, event: MissionEvent | RequestOpened, key: str, detail: str) -> None:
        if all((f.mission, f.key) != (event.mission, key) for f in self.frictions[-50:]):
            self.frictions.append(Friction(event.seq, event.mission, key, detail[:200]))
            del self.frictions[:-FRICTIONS_MAX]
        for place, result in enumerate(self.results):  # A revert, for one, comes after the end.
            if result.mission == event.mission and key not in result.keys:
                self.results[place] = replace(result, keys=(*result.keys, key))

    def conclude(self, event: MissionEnded, mission: Mission) -> None:
        keys = tuple(dict.fromkeys(f.key for f in self.frictions if f.mission == mission.id))
        spent = (mission.turns.rounds, mission.spending.cost_usd)
        started = self.started.pop(mission.id, 0)
        if mission.lease.epoch > 1 and any(result.mission == mission.id for result in self.results):
            started = next(r.started for r in self.results if r.mission == mission.id)
        summary = mission.turns.account.brief(SUMMARY_CHARS)
        self.results = [r for r in self.results[-RESULTS_MAX:] if r.mission != event.mission]
        tests = mission.tests_added if event.outcome == "passed" and not mission.parts else None
        result = Result(event.seq, mission.id, event.outcome, *spent, keys, started, summary)
        self.results.append(replace(result, tests_added=tests, defect_found=mission.defect_found))

    @property
    def finished(self) -> list[Result]:
        """The results of the missions that were not cancelled."""
        return [result for result in self.results if result.outcome != "cancelled"]

    def open_frictions(self) -> dict[str, list[Friction]]:
        """The frictions that no improvement has seen, one per mission.

        The commonest key comes first.
        """
        found: dict[str, dict[str, Friction]] = {}
        for friction in self.frictions:
            if friction.seq > self.addressed.get(friction.key, 0):
                found.setdefault(friction.key, {})[friction.mission] = friction
        ranked = sorted(found.items(), key=lambda item: -len(item[1]))
        return {key: list(by_mission.values()) for key, by_mission in ranked}

    @property
    def trend(self) -> Literal["rising", "falling", "steady"]:
        """Frictions per mission: the last five against the five before."""
        counts = [len(result.keys) for result in self.finished[-2 * TREND_MISSIONS :]]
        half = len(counts) // 2
        if half < 2:
            return "steady"
        change = (sum(counts[-half:]) - sum(counts[:half])) / half
        return "rising" if change >= 0.5 else "falling" if change <= -0.5 else "steady"


fold: Fold[Health] = Fold()


@fold.on
def record_actor_failed(health: Health, event: ActorFailed) -> None:
    health.failures = [*health.failures[-19:], event]


@fold.on
def record_turn_requested(health: Health, event: TurnRequested) -> None:
    if event.stuck:
        health.note(event, "repeat:same-failure", "the same failure came round after round")


@fold.on
def record_turn_ended(health: Health, event: TurnEnded) -> None:
    if key := TURN_FRICTION.get(event.ending):
        health.note(event, key, event.detail)


@fold.on
def record_loop_noticed(health: Health, event: LoopNoticed) -> None:
    health.note(event, "repeat:failing-call", event.what)


@fold.on
def record_tool_denied(health: Health, event: ToolDenied) -> None:
    health.note(event, f"rejection:guard-{event.category}", f"{event.tool} {event.target}")


@fold.on
def record_check_finished(health: Health, event: CheckFinished) -> None:
    result = event.result
    if isinstance(result, JudgedResult) and result.weakenings and is_owners_alone(result):
        health.note(event, "rejection:weakened-tests", str(result.weakenings[0]))
    if isinstance(result, PlanResult) and result.problems:
        health.note(event, "rejection:plan", render(result.problems[0]))
    if isinstance(result, JudgedResult) and result.flaky:
        health.note(event, "error:flaky-test", ", ".join(result.flaky[:3]))
    is_retried = isinstance(result, CheckNotMade) and result.fault  # No agent could avoid that.
    if isinstance(result, CheckNotMade | BaselineResult) and result.error and not is_retried:
        health.note(event, "error:check-not-made", result.error)
    if isinstance(result, CommandResult) and result.seconds > SLOW_CHECK_SECONDS:
        health.note(event, "slow:check", f"the check took {result.seconds:.0f} s")


@fold.on
def record_test_change_ruled(health: Health, event: TestChangeRuled) -> None:
    if not event.approved and event.weakenings:
        health.note(event, "rejection:weakened-tests", str(event.weakenings[0]))


@fold.on
def record_spec_verified(health: Health, event: SpecVerified) -> None:
    if not event.approved:
        health.note(event, "rejection:verifier", event.criterion)


@fold.on
def record_landing_finished(health: Health, event: LandingFinished) -> None:
    if event.conflicts:
        health.note(event, "error:merge-conflict", ", ".join(event.conflicts[:3]))


@fold.on
def record_request_opened(health: Health, event: RequestOpened) -> None:
    if event.kind in ("question", "environment", "test_change"):
        health.note(event, f"owner:{event.kind}", render(event.text))


@fold.on
def record_steered(health: Health, event: Steered) -> None:
    health.note(event, "owner:steered", event.text)


@fold.on
def record_rolled_back(health: Health, event: RolledBack) -> None:
    health.note(event, "owner:rolled-back", "the owner undid the work")


@fold.on
def record_mission_ended(health: Health, event: MissionEnded) -> None:
    if event.outcome in STALLS:
        health.note(event, f"stall:{event.outcome}", render(event.reason))


@fold.on
def record_mission_reverted(health: Health, event: MissionReverted) -> None:
    health.note(event, "owner:reverted", "the owner undid a mission that had landed")


@fold.on
def record_pull_closed(health: Health, event: PullClosed) -> None:
    if not event.merged:
        health.note(event, "owner:closed", event.reason or "no reason was given")
