"""Who changed a mission's tree between two checks."""

from events.base import Event
from events.check_results import JudgedResult, QuickResult, TreeResult
from events.checks import CheckFinished, LandingFinished
from events.owner import MissionResumed, RolledBack
from events.turns import TurnRequested, TurnStarted


class Authorship:
    """Follows one mission's events, so that a check which no turn led to is a step of its own."""

    def __init__(self) -> None:
        self.last_seen = ""  # The tree that the latest check left.
        self._is_workers_turn = False
        self._explained = False  # The open step accounts for what the next check finds.
        self._awaits_check = False  # It changes nothing, but a check is part of it.

    def step_begun_by(self, event: Event) -> str:
        """The title of the step that the event begins. Empty if it belongs to the open one."""
        match event:
            case MissionResumed() if not self._explained:
                return "Taken up again"
            case CheckFinished(result=JudgedResult() as check) if not self._explained:
                if check.touched:
                    return "Your edit"
                return "" if self._awaits_check else "Checked again"
        return ""

    def note(self, event: Event) -> None:
        match event:
            case TurnRequested():
                self._is_workers_turn = event.role == "worker"
            case TurnStarted():
                self._explained |= self._is_workers_turn
            case RolledBack() | LandingFinished(result="merged"):
                self._explained = True
            case MissionResumed():
                self._awaits_check = True
            case CheckFinished(result=TreeResult() as check):
                self.last_seen, self._explained = check.tree, False
                self._awaits_check = isinstance(check, QuickResult) and check.green
