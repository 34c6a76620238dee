"""The one gate that an agent's spending and tool calls pass."""

import json
import os
import re
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actors.runner.worker_prompts import describe_messages
from actors.runtime.mission_guard import guard_for, may_read
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.agents.messages import TARGET_CHARS, call_key, call_target
from adapters.agents.protocol import TurnResult
from events.base import Event
from events.log.free_text import redacted
from events.turns import GrantUsed, OwnerHeard, Spent, ToolDenied, TurnRequested
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.rules.barriers import Stop, barrier
from projections.text.wording import render
from toolkit.guard.judge import CallRuling

if TYPE_CHECKING:
    from toolkit.subagent_reports.report_gate import ReportGate

TRANSCRIPT_CHARS = 64 << 20
# Claude Code shows the model only the start of a hook's text beyond 10,000 characters. More than
# this ends the turn instead, and the same round goes on with the words in its prompt.
NEWS_BYTES = 8000
ASKED = "The owner has been asked about this call. Go on with other work, or end your turn."
MASK_COPIED = "masked-value"
CONFINED = "This session may only read files inside its working directory."
GLOB_GOES_UP = re.compile(r"(?<![^/{,\s])\.\.(?![^/},\s])")  # `{..,a}/b`, but not `[...slug]`.


class TurnGate:
    """The `Gate` of one turn, whose methods `protocol.py` describes."""

    def __init__(
        self,
        site: Site,
        port: LogPort,
        request: TurnRequested,
        root: Path,
        cut_off: threading.Event,
        transcript: list[str],
    ) -> None:
        self._request, self._root, self._cut_off = request, root, cut_off
        self._site, self._port = site, port
        self._guard = guard_for(self._site, self._mission, root)
        self.mask = self._site.mask(self._mission)
        self._transcript, self._transcribed = transcript, 0

    @cached_property
    def _reports(self) -> "ReportGate":
        from toolkit.subagent_reports.report_gate import ReportGate  # Slow, and seldom needed.

        return ReportGate(self._root)

    @property
    def _mission(self) -> Mission:
        return self._port.state.missions[self._request.mission]

    def now(self) -> float:
        return self._site.log.clock()

    def scrub(self, text: str) -> str:
        return self._site.log.scrub(self.mask.hide(text))

    def record(self, *facts: Event) -> None:
        """Masked, since an agent can quote a secret that it was shown or has pieced together."""
        self._port.emit(*self._hidden(facts), cause=self._request.seq)

    def masked(self, outcome: TurnResult) -> TurnResult:
        """With no known secret in what the agent said."""
        said = ("detail", "text", "earlier", "answer", "report")
        return replace(outcome, **{name: self._hidden(getattr(outcome, name)) for name in said})

    def _hidden(self, value: Any) -> Any:
        return redacted(value, self.mask.hide) if self.mask else value

    def transcribe(self, line: str) -> None:
        self._transcribed += len(line)
        if self._transcribed <= TRANSCRIPT_CHARS:
            self._transcript.append(self.scrub(line))

    def spent(self, usd: float, tokens: int) -> None:
        name, role = self._request.mission, self._request.role
        included = self._port.latest().missions[name].settings.billing == "subscription"
        self.record(Spent(name, round(usd, 9), role, tokens=tokens, included=included))

    def denied(self, tool: str, tool_input: Mapping[str, Any], category: str, cause: str) -> None:
        target = call_target(tool, tool_input, str(self._root), str(self._root))
        target, key = self.scrub(target)[:TARGET_CHARS], call_key(tool, tool_input)
        self.record(ToolDenied(self._request.mission, tool, key, target, category, cause))

    def refusal(
        self, tool: str, tool_input: Mapping[str, Any], cwd: str, *, vouched: bool = True
    ) -> str | None:
        if self._request.role != "worker" and not self._stays_inside(tool, tool_input, cwd):
            return CONFINED
        self.mask |= self._site.mask(self._mission)  # A secret may have come since the last call.
        ruling = self._guard.judge(tool, tool_input, cwd, vouched=vouched)
        if ruling.action != "deny" and (copied := self.mask.objection(tool, tool_input)):
            ruling = CallRuling("deny", MASK_COPIED, copied)
        if ruling.action == "allow":
            return None
        name, key = self._request.mission, call_key(tool, tool_input)
        ask = ruling.action == "ask" and self._request.role == "worker"
        self._port.latest()
        if ask and key in self._mission.turns.grants:
            self.record(GrantUsed(name, key))
            return None
        with self._port.reading() as state:
            asked = any(request.call == key for request in state.requests_of(name))
        target = call_target(tool, tool_input, str(self._root), cwd) or json.dumps(tool_input)
        target = self.scrub(target)[:TARGET_CHARS]
        category, message = str(ruling.category), ruling.message
        self.record(ToolDenied(name, tool, key, target, category, message, ask and not asked))
        return f"{message} {ASKED}" if ask else message

    def may_read(self, path: Path) -> bool:
        return may_read(self._guard, path)

    def _stays_inside(self, tool: str, tool_input: Mapping[str, Any], cwd: str) -> bool:
        if tool == "StructuredOutput":
            return True
        glob = str(tool_input.get("pattern" if tool == "Glob" else "glob") or ".")
        names = [glob, *(str(tool_input.get(key) or ".") for key in ("file_path", "path"))]
        if GLOB_GOES_UP.search(glob) or any(name[0] == "~" or "\0" in name for name in names):
            return False
        places = (
            os.path.realpath(Path(cwd, name)) for name in names
        )  # `resolve` raises on a loop.
        return all(Path(place).is_relative_to(self._root) for place in places)

    def objection(self, subagent: Mapping[str, Any]) -> str | None:
        self._port.latest()
        with self._port.reading() as state:
            ran = list(state.analyses[self._request.mission].ran)
        return self._reports.objection(subagent, ran)

    def halt(self) -> TurnResult | None:
        with self._port.reading() as state:
            mission = self._mission
            if self._cut_off.is_set() or mission.effect.pending != self._request:
                return TurnResult("lost", "this host lost its lease")
            if self._port.stopping or not state.is_active(mission):
                return TurnResult("stopped", "cancelled" if mission.cancelling else "interrupted")
            if mission.effect.interrupt:
                return TurnResult("interrupted", render(mission.effect.interrupt))
            if state.paused:
                return TurnResult("stopped", "paused")
            if mission.deadline is not None and self.now() >= mission.deadline:
                return TurnResult("stopped", "the deadline has passed")
        return None

    def barred(self) -> TurnResult | None:
        self._port.latest()  # Every agent's spending so far, this one's included.
        with self._port.reading() as state:
            found = barrier(state, self._mission, self.now())
        if found and (isinstance(found, Stop) or found.kind != "overload"):
            return TurnResult("stopped", render(found.reason))
        if len(self._untold()[1].encode(errors="replace")) > NEWS_BYTES:
            return self.halt() or TurnResult("stopped", "to pass on a long message from the owner")
        return self.halt()

    def take_messages(self) -> str:
        messages, text = self._untold()
        if not messages or len(text.encode(errors="replace")) > NEWS_BYTES:
            return ""
        self.record(OwnerHeard(self._request.mission, messages[-1].seq))
        return text

    def _untold(self) -> tuple[tuple[OwnerMessage, ...], str]:
        live = self._request.role == "worker" and self._mission.effect.turn_live
        messages = self._mission.untold if live else ()
        return messages, describe_messages(messages, self._site.reveal)
