"""The state at any moment of a log, from a bounded number of earlier states."""

import tempfile
import threading
import weakref
from itertools import chain, islice

from actors.runtime.views.snapshots import decode_state, encode_state
from automata.history.indexed_log import IndexedLog
from projections.evolve import evolve_all
from projections.state import State

KEYFRAMES_MAX = 16  # Each is a whole state in a file, so a longer log spaces them further apart.
FIRST_SPACING = 500  # Events from one keyframe to the next.


class Keyframe:
    """A state in a temporary file."""

    def __init__(self, state: State) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with this
        weakref.finalize(self, self._file.close)
        self._file.write(encode_state(state))

    def state(self) -> State:
        self._file.seek(0)
        return decode_state(self._file.read())


class Archive:
    """Replays the log only when it is asked for the past, and only that far."""

    def __init__(self, log: IndexedLog) -> None:
        self._log, self._lock = log, threading.Lock()
        self._keyframes, self._spacing = [Keyframe(State())], FIRST_SPACING

    def state(self, until: int) -> State:
        """The state after that event, as a copy of its own."""
        with self._lock:
            state = self._keyframes[: until // self._spacing + 1][-1].state()
            events = chain.from_iterable(self._log.source.pages(state.seq))
            while stretch := list(islice(events, min(FIRST_SPACING, until - state.seq))):
                evolve_all(state, stretch)
                state.pack()
                if state.seq == len(self._keyframes) * self._spacing:
                    self._keep(state)
            return state

    def _keep(self, state: State) -> None:
        self._keyframes.append(Keyframe(state))
        if len(self._keyframes) > KEYFRAMES_MAX:
            self._keyframes, self._spacing = self._keyframes[::2], self._spacing * 2
