"""What a long history costs: `status`, an actor's restart, memory and disk.

Run with `python -m benchmarks.months [EVENTS]`. One real two-round mission is recorded, given
60 tool calls and a second opinion, and repeated until the log has a thousand events, or a million.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec
import psutil

from automata.fleet.roster import NAMES
from automata.workspace import Workspace
from events.log.stream import BATCH, Log
from events.opinions import TriggerMeasured
from events.values import Direction
from tests.e2e.hosts.cluster import add_mission, use_stand_in
from tests.support.project import CALC, FIX, UNITTEST, Project, wait_for

CALLS_A_TURN = 30
GOAL = "Make the parser accept a trailing comma in lists, and say which line an error is on. " * 4
REPEATS = 11
Fields = dict[str, Any]


def recorded_mission(project: Project) -> list[Fields]:
    use_stand_in(project, project.scratch / "scripts")
    add_mission(project, f"if [ -f notes ]; then {FIX}; else touch notes; fi", UNITTEST)
    project.automata("start", "--drain")
    events = [event for event in project.events() if event.get("mission") == "M-001"]
    events[0]["goal"] = GOAL
    mission: list[Fields] = []
    for event in events:
        mission += [event] if event["type"] != "tool_called" else [*calls(event), event]
    return [*mission[:-1], second_opinion(mission[-1]), mission[-1]]


def second_opinion(like: Fields) -> Fields:
    directions = (Direction(direction=GOAL[:160], lens="absence", fact=GOAL[:80]),) * 2
    files = ("src/package/parser.py", "tests/test_parser.py")
    measured = TriggerMeasured("M-001", directions, "medium", files, ("src",), 9, 0.3, (), None)
    return {**msgspec.to_builtins(measured), "time": like["time"], "actor": "trigger"}


def calls(like: Fields) -> Iterator[Fields]:
    common = {key: like[key] for key in ("mission", "time", "actor", "cause")}
    for number in range(CALLS_A_TURN - 1):
        call = f"toolu_{number:024}"
        yield like | {"call": call, "tool": "Read", "target": f"src/package/module_{number}.py"}
        yield {"type": "tool_finished", "call": call, **common}
        yield {"type": "spent", "usd": 0.02, "role": "worker", **common}


def history(mission: list[Fields]) -> Iterator[Fields]:
    for number in count(2):
        yield from (event | {"mission": f"M-{number:03}"} for event in mission)


def grow(log: Log, events: Iterator[Fields], size: int, mission: int) -> None:
    head = log.head()
    wanted = -((head - size) // mission) * mission  # Whole missions.
    numbered = enumerate(islice(events, wanted), head + 1)
    while batch := list(islice(numbered, BATCH)):
        with log.server.client().pipeline(transaction=False) as pipeline:
            for seq, event in batch:
                line = json.dumps(event | {"seq": seq}, separators=(",", ":"))
                pipeline.xadd(log.stream, {"e": line}, f"0-{seq}")
            pipeline.execute()


class Subject:
    """A workspace with a log of a given size, and its server running."""

    def __init__(self, stack: ExitStack, size: int) -> None:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.project = project = Project(scratch)
        stack.callback(project.close)
        project.commit(CALC)
        mission = recorded_mission(project)
        with patch.dict(os.environ, project.env, clear=True):
            self.site = stack.enter_context(Workspace.at(project.root).open()).site
        grow(self.site.log, history(mission), size, len(mission))

    def seconds(self, *arguments: object, **options: object) -> float:
        began = time.perf_counter()
        self.project.automata(*arguments, **options)
        return time.perf_counter() - began

    def member(self, name: str) -> psutil.Process:
        return wait_for(lambda: self.project.process(f"fleet.member {name}"))

    def restart(self) -> float:
        """From SIGKILL to the supervisor's first decision: to report an unreadable entry."""
        log, supervisor = self.site.log, self.member("supervisor")
        began = time.perf_counter()
        supervisor.kill()
        seq = int(log.server.client().xadd(log.stream, {"e": "?"}, "0-*").split(b"-")[1])
        while not any(getattr(event, "about", 0) == seq for event in log.events(seq)):
            time.sleep(0.005)
        return time.perf_counter() - began

    def server_megabytes(self) -> float:
        return self.site.log.server.client().info("memory")["used_memory"] / 1e6

    def megabytes(self, folder: str) -> float:
        files = (path for path in (self.site.state_dir / folder).rglob("*") if path.is_file())
        return sum(path.stat().st_size for path in files) / 1e6


def compare(subjects: list[Subject]) -> None:
    def row(name: str, measure: Callable[[Subject], float], repeats: int = 1) -> None:
        """By turns, so that other load on the machine falls on both alike."""
        samples = [[measure(subject) for subject in subjects] for _ in range(repeats)]
        small, large = map(statistics.median, zip(*samples, strict=True))
        print(f"{name:<38}{small:>10,.2f}{large:>14,.2f}{large / (small or 1):>10.2f}x", flush=True)

    row("events", lambda s: s.site.log.head())
    row("first `status`, with no snapshot (s)", lambda s: s.seconds("status"))
    row("missions", lambda s: len(s.project.missions()))
    row("`status` (s)", lambda s: s.seconds("status"), REPEATS)
    row("`status --json` (s)", lambda s: s.seconds("status", "--json"), REPEATS)
    fleets = [subject.project.spawn("start") for subject in subjects]
    time.sleep(8)
    for name in NAMES:
        row(f"{name} (MB)", lambda s, name=name: s.member(name).memory_info().rss / 1e6)
    row("restart (s)", Subject.restart, REPEATS)
    for fleet in fleets:
        fleet.terminate()
        fleet.wait()
    row("server's memory (MB)", Subject.server_megabytes)
    row("server's files (MB)", lambda s: s.megabytes("server"))
    row("snapshot (MB)", lambda s: s.megabytes("snapshots"))
    row("`export` (s)", lambda s: s.seconds("export", "../export"))
    row("its file (MB)", lambda s: (s.project.scratch / "export").stat().st_size / 1e6)
    for subject in subjects:
        (subject.project.scratch / "new").mkdir()
    row("`import` (s)", lambda s: s.seconds("import", "../export", "--cwd", "../new"))


if __name__ == "__main__":
    with ExitStack() as stack:
        sizes = 1000, int(sys.argv[1]) if sys.argv[1:] else 1_000_000
        compare([Subject(stack, size) for size in sizes])
