"""One mission in the owner's own tree, followed to its end."""

import contextlib
import time
from collections.abc import Callable

from actors.runtime.actor import GATHER_SECONDS
from actors.runtime.git.unchecked_work import keep_killed_run, keep_stopped_tree
from actors.runtime.owner import Owner, release_fleet
from adapters.chat.terminal import Terminal, headline, say
from automata.fleet.threads import ActorThreads
from automata.foreground import resuming
from automata.foreground.prompting import Prompter, is_brief
from automata.foreground.signals import Interruption
from automata.preflight.mission import MissionRequest
from automata.reporting import chat_lines
from automata.workspace import Opened
from events.base import Event
from events.owner import MissionSuspended, RequestOpened
from projections.chat import Line
from projections.mission import Mission
from projections.rules.barriers import HOLDS_EVERYONE
from projections.rules.queue import is_answered
from projections.state import State
from toolkit.errors import SetupError

FOLLOW_SECONDS = 0.25
DELIVERY_SECONDS = 10.0
LAST_TURN_SECONDS = 5.0


class Foreground:
    def __init__(self, opened: Opened, order: MissionRequest, deadline: float | None) -> None:
        self._opened, self._order, self._deadline = opened, order, deadline
        self._owner = Owner(opened.site)
        self._view, self._terminal = self._owner.view, Terminal()
        self._prompter = Prompter(self._owner)
        self._interruption = Interruption(self._terminal.clear, opened.site.state_dir / "stop")
        self._fleet = opened.lock("fleet")
        self._hosted: ActorThreads | None = None
        self._awaited: set[str] = set()

    @property
    def interrupted(self) -> bool:
        return self._interruption.happened

    def run(self, announce: Callable[[str], None] = lambda _: None) -> tuple[State, Mission]:
        """Run the mission to its end.

        `announce` gets the mission's id as soon as it is in the log.
        """
        with self._opened.lock("run") as running, self._opened.lock("tree") as tree, self._fleet:
            if not tree.take():
                raise SetupError("Another `automata run` is at work in this tree. Let it finish.")
            running.take(wait=True)  # `automata stop` waits for this one.
            self._interruption.listen()
            self._host_if_nobody_does()
            try:
                if self.interrupted:
                    raise KeyboardInterrupt
                mission = self._begin()
                announce(mission.id)
                if self._hosted:
                    self._hosted.serve()
                self._follow(mission)
                self._owner.act(lambda _: [MissionSuspended(mission.id)])
                self._await_last_turn(mission)
                self._await_delivery()
            finally:
                self._terminal.clear()
                if self._hosted:
                    self._hosted.stop()
            keep_stopped_tree(self._opened.site, self._view.sync(), mission)
            if self.interrupted and mission.ended and mission.ended.setup:
                raise KeyboardInterrupt  # The signal reached a child too; the set-up is sound.
            for line in chat_lines(self._view.sync()) if self._hosted else ():
                say(line)
            return self._view.state, mission

    def _host_if_nobody_does(self) -> ActorThreads | None:
        if self._fleet.take():
            self._hosted = ActorThreads(self._opened, self._order.settings)
        return self._hosted

    def _begin(self) -> Mission:
        order, owner, site, state = self._order, self._owner, self._owner.site, self._view.sync()
        earlier = resuming.resumable(site, state, order)
        self._view.on_event = self._tell
        if self._hosted:
            # Running again is how the owner says that the login or the credit has been seen to.
            owner.act(lambda state: release_fleet(state, "try again", by="run"))
        elif owner.site.is_home(self._view.state):
            say("The fleet is up, so it does the work.")
        else:
            raise SetupError("This host has joined a fleet. Use `automata mission add` here.")
        details = {
            "policy": order.policy,
            "deadline": self._deadline,
            "attended": self._prompter.attended,
        }
        if earlier:
            edit = resuming.owners_edit(site, earlier, order)
            for note in resuming.notes_on_resuming(site, earlier, order):
                say(note)
            owner.resume(earlier.id, order.settings_to_resume(earlier), **details)
            if edit:
                owner.steer(earlier.id, edit)
            return earlier
        for note in resuming.notes_on_beginning(state):
            say(note)
        keep_killed_run(site, state)
        place = {"folder": order.folder, "goal_file": order.goal_file}
        name = owner.queue(order.goal, order.settings, in_place=True, **place, **details)
        return self._view.state.missions[name]

    def _tell(self, event: Event) -> None:
        mine = getattr(event, "mission", "") in ("", self._view.state.foreground)
        if mine and not getattr(event, "setup", False):  # A set-up error is told once, at the end.
            self._terminal.tell(event)

    def _follow(self, mission: Mission) -> None:
        state = self._view.state
        while not self.interrupted:
            asked = [r for r in state.requests.values() if r.mission in ("", mission.id)]
            if mission.ended and not self._may_go_on(mission, asked):
                return
            urgent = [request for request in asked if mission.ended or is_brief(request)]
            if urgent and self._prompter.attended:
                self._terminal.clear()
                self._prompter.ask(urgent[0], FOLLOW_SECONDS)
                self._view.sync()
                continue
            self._terminal.show(headline(state, mission, self._opened.site.log.clock()))
            time.sleep(GATHER_SECONDS)
            self._view.wait(FOLLOW_SECONDS)
            if self._hosted:
                self._hosted.require_health()
            elif not self.interrupted and (hosted := self._host_if_nobody_does()):
                hosted.serve()  # The fleet has died.

    def _may_go_on(self, mission: Mission, asked: list[RequestOpened]) -> bool:
        """Whether one that has ended only waits for an answer that may yet come."""
        if mission.outcome != "blocked":
            return False
        state, now = self._view.state, self._opened.site.log.clock()
        if is_answered(state, mission) or (self._prompter.attended and asked):
            return True
        holding = [r.request for r in asked if r.mission or r.kind in HOLDS_EVERYONE]
        if not state.chat.slack.open or now >= (self._deadline or float("inf")):
            return False
        for name in set(holding) - self._awaited:
            self._awaited.add(name)
            say(f"Waiting for your answer in Slack, or from `automata answer {name} ...`")
        return bool(holding)

    def _await_last_turn(self, mission: Mission) -> None:
        """Wait for the agent's turn to end, so that the tree is quiet and the cost whole."""
        deadline = time.monotonic() + LAST_TURN_SECONDS
        with contextlib.suppress(SetupError):
            while mission.effect.turn_live and time.monotonic() < deadline:
                self._view.wait(FOLLOW_SECONDS)

    def _await_delivery(self) -> None:
        """Wait for pending chat messages to be sent.

        The notifier leaves with this process. A service that is long down is not waited for.
        """
        chat, clock = self._view.state.chat, self._opened.site.log.clock
        deadline = time.monotonic() + DELIVERY_SECONDS

        def busy(line: Line) -> bool:
            trouble = line.troubles.get("sending")
            down = trouble and clock() > trouble.time + DELIVERY_SECONDS
            unread = line is chat.slack and chat.talk.inbox
            return line.open and not down and bool(line.outbox or unread)

        while self._hosted and not self.interrupted and time.monotonic() < deadline:
            if not any(map(busy, chat.lines.values())):
                return
            self._view.wait(FOLLOW_SECONDS)
