"""Putting a request to the owner at the terminal."""

import select
import sys

from actors.runtime.owner import Owner
from adapters.chat.terminal import say
from events.owner import RequestOpened
from projections.rules.replies import flagged
from projections.rules.requests import is_offer
from toolkit.errors import SetupError


def is_brief(request: RequestOpened) -> bool:
    """Whether it is asked while the mission goes on, and answered "no" after a few seconds."""
    return is_offer(request)


class Prompter:
    def __init__(self, owner: Owner) -> None:
        self.attended = sys.stdin.isatty() and sys.stderr.isatty()
        self._owner = owner
        self._shown: set[str] = set()

    def ask(self, request: RequestOpened, seconds: float) -> None:
        """Waits only `seconds`: the answer may come from elsewhere, or the request expire."""
        name, default = request.request, "no" if is_brief(request) else ""
        if name not in self._shown:
            self._shown.add(name)
            hint = f" [{default}, in a few seconds]" if default else ""
            print(f"Your answer to {name}{hint}: ", end="", file=sys.stderr, flush=True)
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return
        self._shown.discard(name)
        if not (typed := sys.stdin.readline()):
            self.attended = False
            return
        try:
            if told := self._owner.answer(name, *flagged(typed.strip() or default)).text:
                say(told)
        except SetupError as error:
            say(str(error))
