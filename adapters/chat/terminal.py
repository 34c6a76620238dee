"""The terminal: plain lines, and below them a live line where there is a screen."""

import contextlib
import sys
from typing import TYPE_CHECKING

from events.base import Event
from events.turns import ToolCalled
from projections.folds.checks import check_result
from projections.mission import Mission
from projections.state import State
from projections.text.describe import progress_line
from projections.text.formatting import money, one_line, printable
from projections.text.json_reports import activity

if TYPE_CHECKING:
    from rich.status import Status

REPEATED_CHARS = 60


def say(text: str) -> None:
    with contextlib.suppress(OSError):  # A closed terminal must not stop the work.
        print(printable(text), file=sys.stderr, flush=True)


def headline(state: State, mission: Mission, now: float) -> str:
    """The live line's text."""
    doing = activity(state, mission)
    analysis = state.analyses.get(mission.id)
    if mission.turn and analysis and analysis.open_calls:
        call = next(reversed(analysis.open_calls.values()))
        doing = f"{call.tool} {one_line(call.target, 40)}"
    elif mission.wait and mission.wait.until and not mission.effect.pending:
        minutes, seconds = divmod(max(0, int(mission.wait.until - now)), 60)
        doing = f"waiting {minutes // 60}:{minutes % 60:02}:{seconds:02}"
    parts = [
        mission.id,
        f"round {mission.turns.round}/{mission.settings.max_loops}",
        money(mission),
        doing,
    ]
    if check := mission.checks.of_round:
        parts.append(f"last check {one_line(check_result(mission.checks.not_made or check), 40)}")
    return printable(" · ".join(parts))


class Terminal:
    def __init__(self) -> None:
        self._status: Status | None = None
        self._last_told = ""

    def tell(self, event: Event) -> None:
        if not (text := progress_line(event)):
            return
        line = f"{getattr(event, 'mission', '') or '-':5} {self._shortened(text)}"
        if not self._status:
            say(line)
        elif not isinstance(event, ToolCalled):  # The live line shows the call.
            self._status.console.out(printable(line), highlight=False)

    def _shortened(self, text: str) -> str:
        """One trouble ends a turn, opens a request and blocks a mission, all in the same words."""
        what, _, why = text.partition(": ")
        earlier, self._last_told = self._last_told, why
        return f"{what}: as above" if why == earlier and len(why) > REPEATED_CHARS else text

    def show(self, text: str) -> None:
        """Put this on the live line."""
        if not sys.stderr.isatty():
            return
        from rich.console import Console  # Slow to import, and of no use in a pipe.
        from rich.text import Text

        if not self._status:
            self._status = Console(stderr=True).status("", refresh_per_second=4)
            self._status.start()
        self._status.update(Text(text, no_wrap=True, overflow="ellipsis"))

    def clear(self) -> None:
        if status := self._status:
            self._status = None
            with contextlib.suppress(OSError):
                status.stop()
