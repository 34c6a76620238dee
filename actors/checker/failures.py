"""The events that end a check or a landing that raised."""

from actors.checker.cancellation import WithdrawnError
from actors.checker.landing.commits import CommitBlockedError
from actors.runtime.actor import describe_failure
from events.base import Event
from events.causes.base import Quote
from events.check_results import CheckNotMade, Fault
from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.system import ActorFailed
from toolkit.errors import SetupError
from toolkit.git.command import GitError


def failure_events(request: CheckRequested | LandingRequested, error: Exception) -> list[Event]:
    """The events that end the step, with whose fault it was.

    Only a known set-up error is the project's. Anything else may go well on another try.
    """
    step = (request.mission, request.step, request.epoch)
    if isinstance(error, WithdrawnError | InterruptedError):
        return [LandingFinished(*step, "withdrawn")]
    if isinstance(error, CommitBlockedError):
        return [LandingFinished(*step, "obstructed", detail=error.cause)]
    if isinstance(error, GitError | OSError):
        return [_failed(request, str(error), "internal")]
    if isinstance(error, SetupError):
        return [_failed(request, str(error), "")]
    failure = describe_failure(error)
    return [ActorFailed(request.seq, failure), _failed(request, failure, "internal")]


def _failed(request: CheckRequested | LandingRequested, error: str, fault: Fault) -> Event:
    step = (request.mission, request.step, request.epoch)
    if isinstance(request, LandingRequested):
        return LandingFinished(*step, "obstructed", detail=Quote(error), fault=fault)
    return CheckFinished(*step, request.kind, CheckNotMade(error, fault))
