"""What a long history costs: `status`, an actor's restart, memory and disk.

Run with `python -m benchmarks.months [EVENTS]`. One real two-round mission is recorded, given
60 tool calls and a second opinion, and repeated until the log has a thousand events, then a million.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import msgspec
import psutil

from automata.workspace import Opened, Workspace
from events.log import BATCH
from events.opinions import TriggerMeasured
from events.values import Direction
from tests.hosts.cluster import add_mission, use_stand_in
from tests.support.project import CALC, FIX, UNITTEST, Project, wait_for

CALLS_A_TURN = 30
GOAL = "Make the parser accept a trailing comma in lists, and say which line an error is on. " * 4
REPEATS = 7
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


def grow(opened: Opened, events: Iterator[Fields], size: int, mission: int) -> None:
    log = opened.site.log
    head = log.head()
    wanted = -((head - size) // mission) * mission  # Whole missions.
    numbered = enumerate(islice(events, wanted), head + 1)
    while batch := list(islice(numbered, BATCH)):
        with log.redis.pipeline(transaction=False) as pipeline:
            for seq, event in batch:
                line = json.dumps(event | {"seq": seq}, separators=(",", ":"))
                pipeline.xadd(log.stream, {"e": line}, f"0-{seq}")
            pipeline.execute()


def seconds(action: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def member(project: Project, name: str) -> psutil.Process:
    found: psutil.Process = wait_for(lambda: project.process(f"fleet.member {name}"))
    return found


def restart(project: Project, opened: Opened) -> float:
    """From SIGKILL to the supervisor's first decision: here, to report an unreadable entry."""
    log, supervisor = opened.site.log, member(project, "supervisor")
    began = time.perf_counter()
    supervisor.kill()
    seq = int(log.redis.xadd(log.stream, {"e": "?"}, "0-*").split(b"-")[1])
    while not any(getattr(event, "about", 0) == seq for event in log.events(seq)):
        time.sleep(0.005)
    return time.perf_counter() - began


def measure(project: Project, opened: Opened) -> dict[str, float]:
    site, found = opened.site, {}
    for snapshot in site.state_dir.glob("snapshots/*"):
        snapshot.unlink()
    found["events"] = site.log.head()
    found["first `status`, with no snapshot (s)"] = seconds(lambda: project.automata("status"), 1)
    found["`status` (s)"] = seconds(lambda: project.automata("status"))
    found["`status --json` (s)"] = seconds(lambda: project.automata("status", "--json"))
    found["missions"] = len(project.missions())
    fleet = project.spawn("start")
    time.sleep(4)
    for name in ("supervisor", "runner", "analyzer", "checker", "trigger", "notifier"):
        found[f"{name} (MB)"] = member(project, name).memory_info().rss / 1e6
    found["restart (s)"] = statistics.median(restart(project, opened) for _ in range(REPEATS))
    fleet.terminate()
    fleet.wait()
    memory: Any = site.log.redis.info("memory")
    found["server memory (MB)"] = memory["used_memory"] / 1e6
    for name in ("server", "snapshots"):
        files = (path for path in (site.state_dir / name).rglob("*") if path.is_file())
        found[f"{name} on disk (MB)"] = sum(path.stat().st_size for path in files) / 1e6
    file, other = project.scratch / "export", Path(tempfile.mkdtemp(dir=project.scratch))
    found["`export` (s)"] = seconds(lambda: project.automata("export", file), 1)
    found["`import` (s)"] = seconds(lambda: project.automata("import", file, cwd=other), 1)
    found["export file (MB)"] = file.stat().st_size / 1e6
    return found


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project, columns = Project(Path(scratch).resolve()), []
        try:
            project.commit(CALC)
            mission = recorded_mission(project)
            os.environ.clear()  # So that no setting leads to a real workspace or server.
            os.environ.update(project.env)
            with Workspace.at(project.root).open() as opened:
                events = history(mission)
                for wanted in (1000, size):
                    grow(opened, events, wanted, len(mission))
                    columns.append(measure(project, opened))
        finally:
            project.close()
    for name in columns[0]:
        small, large = (column[name] for column in columns)
        ratio = f"{large / small:.2f}x" if small else ""
        print(f"{name:<38}{small:>10,.2f}{large:>14,.2f}{ratio:>10}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
