"""What the page asks for. `at` is the event that the slider is on, or None for the present."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

from actors.runtime.actor import beating
from actors.runtime.owner import find_mission
from automata.dashboard.archive import Archive
from automata.dashboard.changes import HASH, Changes
from automata.dashboard.condition import condition
from automata.dashboard.overview import event_line, overview
from automata.dashboard.request_cards import request_card
from automata.dashboard.review import review
from automata.dashboard.rows import Json, mission_row
from automata.dashboard.timeline import chapters
from automata.dashboard.trends import failing_by_round, trends
from automata.fleet.roster import NAMES
from automata.history.indexed_log import IndexedLog
from automata.history.record import Live, Record
from events.base import Event
from events.check_results import TreeResult
from events.checks import CheckFinished
from projections.state import State
from projections.text.digest import needing_owner
from projections.text.json_reports import mission_report
from toolkit.errors import SetupError
from toolkit.secrets.redaction import redact

E = TypeVar("E", bound=Event)
LATEST_EVENTS = 400
SHOWN_CHARS = 200_000
PER_HOST = ("runner", "checker")


class Pages:
    """The data of each page.

    The present comes from the actors' snapshot, so it need not wait for the whole log.
    """

    def __init__(self, record: Record) -> None:
        self._record, self._log = record, IndexedLog.of(record)
        self._archive = Archive(self._log)
        self._site = record.opened.site if isinstance(record, Live) else None
        self.changes = Changes(self._site)
        self.name = record.opened.site.root.name if isinstance(record, Live) else record.path.name

    def pulse(self) -> Json:
        """The number of the last event, and all that can change without an event."""
        if not isinstance(self._record, Live):
            return {"name": self.name, "head": self._log.head(), "actors": None}
        opened = self._record.opened
        with self._state(None) as state:
            head, hosts = state.seq, list(state.hosts) or [opened.site.host]
        titles = [
            title
            for name in NAMES
            for title in ([f"{name}@{host}" for host in hosts] if name in PER_HOST else [name])
        ]
        # A heartbeat outlives its process by some seconds. This host's lock does not.
        up = self._record.is_running(state)
        actors = {title: up and beating(opened.site.log, title) for title in titles}
        return {"name": self.name, "head": head, "actors": actors}

    def overview(self, at: int | None) -> Json:
        with self._state(at) as state:
            frame = self._frame(state, at)
            latest = self._latest(state.seq, LATEST_EVENTS)
            return frame | overview(state, frame["now"], latest, self._running(state, at))

    def missions(self, at: int | None) -> Json:
        with self._state(at) as state:
            running = self._running(state, at)
            rows = [mission_row(state, each, running) for each in state.listed_missions()][::-1]
            return self._frame(state, at) | {"missions": rows}

    def mission(self, at: int | None, name: str) -> Json:
        with self._state(at) as state:
            return self._mission(state, at, name)

    def _mission(self, state: State, at: int | None, name: str) -> Json:
        try:
            mission = find_mission(state, name)
        except SetupError:
            return self._frame(state, at) | {"mission": None}
        running = self._running(state, at)
        row = mission_row(state, mission, running)
        events = [*self._log.about([mission.id], state.seq)]
        told = chapters(events)
        return (
            self._frame(state, at)
            | review(state, mission, events, running)
            | {
                "mission": mission_report(state, mission) | row,
                "trees": self.changes.of_mission(state, mission, is_present=at is None),
                "queued_at": mission.queued.time,
                "requests": [request_card(state, each) for each in state.requests_of(mission.id)],
                "chapters": told,
                "failing": failing_by_round(told),
                "denials": mission.turns.denials,
            }
        )

    def trends(self, at: int | None) -> Json:
        with self._state(at) as state:
            return trends(self._log, state)

    def output(self, seq: int) -> Json:
        check = self._event(seq, CheckFinished).result
        if not isinstance(check, TreeResult):
            return self._text("", "The whole output is not stored here.")
        stored = self._record.blob(check.output) if HASH.fullmatch(check.output) else None
        if stored is None:
            return self._text(check.digest, "The whole output is not stored here.")
        return self._text(click.unstyle(stored.decode(errors="replace")))

    def _text(self, text: str, note: str = "") -> Json:
        """The end of a long one, where a runner sums up."""
        text = self._site.log.scrub(text) if self._site else redact(text)
        if len(text) > SHOWN_CHARS:
            note = f"The last {SHOWN_CHARS:,} of its {len(text):,} characters are shown."
        return {"text": text[-SHOWN_CHARS:], "note": note}

    def _event(self, seq: int, kind: type[E]) -> E:
        if isinstance(event := self._log.event(seq), kind):
            return event
        raise SetupError(f"Event {seq} is not a {kind.__struct_config__.tag}.")

    @contextmanager
    def _state(self, at: int | None) -> Iterator[State]:
        if at is None:
            with self._log.present() as state:
                yield state
        else:
            yield self._archive.state(min(at, self._log.head()))

    def _running(self, state: State, at: int | None) -> bool:
        """An exported log goes no further, whatever became of its fleet."""
        return at is not None or (self._site is not None and self._record.is_running(state))

    def _latest(self, until: int, count: int) -> list[Event]:
        return self._log.between(until - count, until)

    def _frame(self, state: State, at: int | None) -> Json:
        """What surrounds every page."""
        now = time.time() if self._site and at is None else state.time
        running, is_export = self._running(state, at), self._site is None
        return {
            "seq": state.seq,
            "now": now,
            "condition": condition(state, now, running=running, is_export=is_export)._asdict(),
            "daily_cap_usd": state.settings.daily_budget_usd if state.supervisor else None,
            "event": next(map(event_line, self._latest(state.seq, 1)), None),
            "paused": bool(state.paused),
            "needs": len(needing_owner(state, now, running=running)),
        }
