"""Queueing the items of a backlog file that are open, and that were not queued before."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from actors.runtime.owner import numbered
from events.owner import MissionQueued
from projections.mission import shortened
from projections.state import State
from projections.text.formatting import printable
from projections.text.json_reports import mission_report
from projections.text.plurals import counted
from toolkit.backlog.items import Item, recognise


@dataclass(frozen=True)
class Additions:
    """What adding a backlog comes to."""

    new: list[MissionQueued]
    known: list[str]  # The missions of open items that were queued before.
    finished: int

    @property
    def most_usd(self) -> float | None:
        caps = [queued.settings.budget_usd for queued in self.new]
        return None if None in caps else round(sum(filter(None, caps)), 6)


def earlier_files(state: State, file: str, root: Path) -> set[str]:
    """The backlogs that this one may be: itself, and those that have been moved or were pipes."""
    files = {entry.file for m in state.missions.read_all() if (entry := m.queued.backlog)}
    return {each for each in files if each == file or not file or not (root / each).is_file()}


def additions(
    state: State, items: Sequence[Item], draft: MissionQueued, files: set[str]
) -> Additions:
    """`draft` has what the missions share, and `files` is from `earlier_files`."""
    assert draft.backlog
    entries = ((mission.id, mission.queued.backlog) for mission in state.missions.read_all())
    names = recognise(items, {name: e.keys for name, e in entries if e and e.file in files})
    known = [name for position, name in sorted(names.items()) if not items[position].done]
    shared = numbered(state, draft).depends_on
    new: list[MissionQueued] = []
    for position, item in enumerate(items):
        if item.done or position in names:
            continue
        names[position] = state.next_id("M", len(new))
        needed = [names[earlier] for earlier in item.after if not items[earlier].done]
        new.append(
            replace(
                draft,
                mission=names[position],
                goal=item.goal,
                title=shortened(printable(item.title)),
                criteria=(*item.criteria, *draft.criteria),
                priority=draft.priority + item.priority,
                depends_on=tuple(dict.fromkeys([*shared, *needed])),
                backlog=replace(draft.backlog, keys=item.keys),
            )
        )
    return Additions(new, known, sum(item.done for item in items))


def additions_report(added: Additions, state: State | None) -> dict[str, Any]:
    """As JSON. `state` is None after a dry run, whose missions are in no state."""
    shown = ("mission", "title", "goal", "criteria", "priority", "depends_on")
    return {
        "missions": [
            mission_report(state, state.missions[queued.mission])
            if state
            else {name: getattr(queued, name) for name in shown}
            for queued in added.new
        ],
        "already_queued": added.known,
        "max_cost_usd": added.most_usd,
        "dry_run": not state,
    }


def additions_text(added: Additions, *, dry_run: bool) -> str:
    lines = [
        f"{queued.mission}  {queued.title or shortened(queued.goal)}"
        + (f"  (after {', '.join(queued.depends_on)})" if queued.depends_on else "")
        for queued in added.new
    ]
    if added.new:
        verb = "Would queue" if dry_run else "Queued"
        lines.append(f"{verb} {counted(len(added.new), 'mission')}, {_cost(added)}.")
    else:
        lines.append("Nothing new to queue.")
    skipped = {"already queued": len(added.known), "finished": added.finished}
    if left := [f"{count:,} {why}" for why, count in skipped.items() if count]:
        lines.append(f"Left out: {', '.join(left)}.")
    return "\n".join(lines)


def _cost(added: Additions) -> str:
    settings = added.new[0].settings
    day = f", and ${settings.daily_budget_usd:,.2f} a day" if settings.daily_budget_usd else ""
    if added.most_usd is not None:
        return (
            f"which can cost at most ${added.most_usd:,.2f} (${settings.budget_usd:,.2f} each{day})"
        )
    if settings.budget_tokens:
        return f"which can use at most {settings.budget_tokens * len(added.new):,} tokens{day}"
    if settings.billing == "subscription":
        return "within your subscription's limits"
    return f"with no cap on each{day}"
