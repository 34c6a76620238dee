"""The wording of a mission's course, and of its second opinion."""

from events.base import Event
from events.causes.requests import JudgeUndecided
from events.missions import (
    LeaseGranted,
    MissionEnded,
    MissionReopened,
    OldFailuresRuled,
    PlanAccepted,
    SpecVerified,
    TestChangeRuled,
    VerdictMissing,
    WaitStarted,
)
from events.opinions import DirectionsGiven, OpinionDropped, ReviewBriefed, TriggerMeasured
from projections.mission import Mission
from projections.text.descriptions.description import Description, watched
from projections.text.formatting import one_line, until_when
from projections.text.plurals import counted
from projections.text.wording import render


def about_course(event: Event, mission: Mission | None) -> Description | None:
    match event:
        case LeaseGranted():
            taken = f"taken up on {event.host}"
            return Description(taken, why=f"so it was {taken}")
        case PlanAccepted():
            return watched("plan accepted")
        case WaitStarted():
            waiting = f"waiting{until_when(event)}: {render(event.reason)}"
            return watched(waiting, f"so it was {waiting}")
        case SpecVerified():
            ruling = "approved" if event.approved else "rejected"
            return watched(f"verifier {ruling}: {event.reason[:300]}")
        case TestChangeRuled():
            ruling = "approved" if event.approved else "refused"
            return watched(f"arbiter {ruling}: {event.reason[:300]}")
        case OldFailuresRuled(outside=None):
            return watched("the judge gave no verdict on the tests that failed before")
        case OldFailuresRuled():
            ruling = "outside" if event.outside else "part of"
            reason = one_line(event.reason, 300)
            return watched(f"judge: the tests that failed before are {ruling} the goal: {reason}")
        case VerdictMissing():
            return watched(render(JudgeUndecided(event.why, one_line(event.detail, 300))))
        case MissionEnded():
            reason = render(event.reason)
            why = f"{event.mission} ended as {event.outcome.replace('_', ' ')}: {reason}"
            text = f"{event.outcome}: {one_line(reason, 200)}"
            return watched(text, f"so {why}" if mission else why)
        case MissionReopened():
            return Description(why="so it went back into the queue")
    return None


def about_opinion(event: Event) -> Description | None:
    match event:
        case ReviewBriefed():
            return Description(f"{counted(len(event.facts), 'fact')} for the reviewer")
        case DirectionsGiven():
            listed = "".join(f"\n  {d.lens}: {d.direction}" for d in event.directions)
            return watched(f"second opinion:{listed or ' nothing to add'}")
        case OpinionDropped():
            return watched(f"no second opinion: {render(event.reason)}")
        case TriggerMeasured():
            found = "found a real defect" if event.defect_found else "showed no defect"
            added = counted(len(event.tests_added), "new test")
            return Description(
                f"the second opinion {found} ({added}, {event.effectiveness} activity)"
            )
    return None
