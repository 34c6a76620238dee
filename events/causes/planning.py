"""Why the planner is idle, why a change is refused, and how its trial went."""

from typing import Literal

from events.causes.base import Cause, Quote, Sentence
from events.causes.endings import EndReason, PurposeChanged


class WrongShape(Cause, frozen=True, tag="wrong_shape"):
    pass


class NoCheckProposed(Cause, frozen=True, tag="no_check_proposed"):
    """The workspace has no check, and a plan gave none that can serve."""

    command: str = ""
    objection: str = ""


class CheckProposed(Cause, frozen=True, tag="check_proposed"):
    command: str
    mission: str


class NothingUsable(Cause, frozen=True, tag="nothing_usable"):
    task: str  # The id of the planner's task.
    why: WrongShape | NoCheckProposed | EndReason


TaskFault = NothingUsable | PurposeChanged | Sentence


class OnlyRepeats(Cause, frozen=True, tag="only_repeats"):
    pass


class NothingToDo(Cause, frozen=True, tag="nothing_to_do"):
    pass


class NoCheckCommand(Cause, frozen=True, tag="no_check_command"):
    pass


class PlannerKeptFailing(Cause, frozen=True, tag="planner_kept_failing"):
    fault: NothingUsable


IdleReason = OnlyRepeats | NothingToDo | NoCheckCommand | PlannerKeptFailing | Quote | Sentence


class NoChange(Cause, frozen=True, tag="no_change"):
    pass


class WrongLength(Cause, frozen=True, tag="wrong_length"):
    most: int


class NotListed(Cause, frozen=True, tag="not_listed"):
    kind: Literal["prompt", "setting"]


class NoPurpose(Cause, frozen=True, tag="no_purpose"):
    pass


class NotOwnCheckout(Cause, frozen=True, tag="not_own_checkout"):
    pass


class NotSeenByMissions(Cause, frozen=True, tag="not_seen_by_missions"):
    pass


class InvalidValue(Cause, frozen=True, tag="invalid_value"):
    error: str


class SameValue(Cause, frozen=True, tag="same_value"):
    pass


class OutOfRange(Cause, frozen=True, tag="out_of_range"):
    least: int
    most: int


class LowersStandard(Cause, frozen=True, tag="lowers_standard"):
    words: str  # That the judge cited.
    reason: str


class NotJudged(Cause, frozen=True, tag="not_judged"):
    pass


Refusal = (
    NoChange
    | LowersStandard
    | NotJudged
    | WrongLength
    | NotListed
    | NoPurpose
    | NotOwnCheckout
    | NotSeenByMissions
    | InvalidValue
    | SameValue
    | OutOfRange
    | Quote
    | Sentence
)


class MetFriction(Cause, frozen=True, tag="met_friction"):
    key: str  # Empty for any.


class DidNotPass(Cause, frozen=True, tag="did_not_pass"):
    pass


class CostMore(Cause, frozen=True, tag="cost_more"):
    factor: float  # Times the median before.


class AddedFewerTests(Cause, frozen=True, tag="added_fewer_tests"):
    usual: float  # The median before.


class JudgeRejected(Cause, frozen=True, tag="judge_rejected"):
    pass


class DefectFound(Cause, frozen=True, tag="defect_found"):
    pass


class NothingFound(Cause, frozen=True, tag="nothing_found"):
    """Neither the reviewer nor the judge found fault with a mission."""


class WorkUndone(Cause, frozen=True, tag="work_undone"):
    """The owner reverted a mission, or its pull request was closed unmerged."""


Measure = (
    MetFriction
    | DidNotPass
    | CostMore
    | AddedFewerTests
    | JudgeRejected
    | DefectFound
    | NothingFound
    | WorkUndone
)


class RatesCompared(Cause, frozen=True, tag="rates_compared"):
    """How many missions a measure held for, after a change and before it."""

    measure: Measure
    after: int
    after_total: int
    before: int
    before_total: int


class NoClearGain(Cause, frozen=True, tag="no_clear_gain"):
    friction: RatesCompared
    failure: RatesCompared


class UndoneByOwner(Cause, frozen=True, tag="undone_by_owner"):
    pass


TrialReason = RatesCompared | NoClearGain | UndoneByOwner | Sentence
