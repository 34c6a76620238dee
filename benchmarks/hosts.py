"""Many missions at once on several hosts, and the rate at which the one stream is the limit.

Run with `python -m benchmarks.hosts [MISSIONS] [HOSTS]`. The hosts are folders on this machine.
Each stand-in agent waits until all are at work, then makes a tool call a second for ten seconds.
"""

import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import Any

import psutil
from msgspec.structs import replace

from actors.runtime.views.view import View
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import MissionQueued
from events.turns import ToolCalled, ToolFinished
from tests.e2e.hosts.cluster import Cluster, add_mission
from tests.support.project import wait_for

CALLS = 10
WRITERS, PROBE_EVENTS = 25, 10_000


def queue(cluster: Cluster, missions: int, gate: Path) -> None:
    """The first through the command line, and the rest as copies of it."""
    script = f": < {gate}; touch $AUTOMATA_MISSION"
    add_mission(cluster.home, script, "test -f $AUTOMATA_MISSION")
    (first,) = cluster.events("mission_queued")
    names = [f"M-{number:03}" for number in range(2, missions + 1)]
    for name in names:
        (cluster.scratch / "scripts" / name).write_text(script)
    cluster.log.writer("cli").commit([replace(first, mission=name) for name in names])


def fleet(cluster: Cluster, missions: int, hosts: int) -> None:
    others = [cluster.clone(f"host{number}") for number in range(1, hosts)]
    for host in (cluster.home, *others):
        host.env |= {"STAND_IN_CALLS": str(CALLS), "AUTOMATA_DAILY_BUDGET_USD": "none"}
    cluster.start("--workers", str(missions))
    for host in others:
        cluster.join(host)
    gate, view = cluster.scratch / "gate", View(cluster.log)
    os.mkfifo(gate)  # Opening it blocks, at no cost, until it is opened from here.
    began = time.time()
    queue(cluster, missions, gate)
    wait_for(
        lambda: sum(m.effect.turn_live for m in view.sync().missions.values()) == missions, 300
    )
    print(f"{missions} agents at work on {hosts} hosts after {time.time() - began:.1f} s")
    processes = [p for host in (cluster.home, *others) for p in host.processes()]
    actors = [p for p in processes if "automata.fleet.member" in p.cmdline()]
    print(f"largest actor: {max(p.memory_info().rss for p in actors) / 1e6:.0f} MB")
    server, opened, head = psutil.Process(cluster.server.pid), time.time(), cluster.log.head()
    before = [sum(p.cpu_times()[:2]) for p in (server, *actors)]
    with gate.open("r+b", buffering=0):
        time.sleep(CALLS - 1)
        took = time.time() - opened
        used = [sum(p.cpu_times()[:2]) - b for p, b in zip((server, *actors), before, strict=True)]
        print(
            f"all working: {(cluster.log.head() - head) / took:.0f} events/s; of one core, the "
            f"server {used[0] / took:.0%} and the busiest actor {max(used[1:]) / took:.0%}"
        )
        wait_for(lambda: not view.sync().live, 900)
    report(cluster, time.time() - began)


def report(cluster: Cluster, took: float) -> None:
    state, events = cluster.state(), list(cluster.log.events())
    kinds = Counter(event.type for event in events)
    print(f"ended after {took:.1f} s:", dict(Counter(m.outcome for m in state.missions.values())))
    print("by host:", dict(Counter(mission.lease.host for mission in state.missions.values())))
    print("commits landed:", cluster.home.git("rev-list", "--count", "main..automata/landed"))
    print(f"hosts lost: {kinds['host_lost']}; actor failures: {kinds['actor_failed']}")
    print("turns:", dict(Counter(event.ending for event in cluster.events("turn_ended"))))
    landings = [event.time for event in cluster.events("landing_finished")]
    print(f"landing queue: {len(state.missions) / (landings[-1] - landings[0]):.1f} missions/s")
    decided = (e for e in events if e.actor == "supervisor" and e.cause)
    # An event is stamped before it waits its turn to be written, so the latest stamp counts.
    stored = list(accumulate((event.time for event in events), max))
    delays = [1000 * (e.time - stored[e.cause - 1]) for e in decided]
    cuts = statistics.quantiles(delays, n=100)
    print(f"from the last event read to a decision: p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms")


def stream(cluster: Cluster) -> None:
    """One event a commit, as a runner appends them; then the same events folded by one reader."""
    log = Log(ClientServer(cluster.redis), "0" * 12).open()
    (first, *_) = cluster.events("mission_queued")
    log.writer("cli").commit([MissionQueued("M-001", "probe", first.settings)])

    def append(writer: Any) -> None:
        for number in range(PROBE_EVENTS // WRITERS // 2):
            call = f"{writer.id}{number}"
            writer.commit([ToolCalled("M-001", call, "Read", call, f"src/{number % 50}.py")])
            writer.commit([ToolFinished("M-001", call)])

    threads = [threading.Thread(target=append, args=[log.writer("w")]) for _ in range(WRITERS)]
    server = psutil.Process(cluster.server.pid)
    began, idle = time.perf_counter(), sum(server.cpu_times()[:2])
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    appended = time.perf_counter()
    cost = (sum(server.cpu_times()[:2]) - idle) / PROBE_EVENTS
    View(log).sync()
    print(f"appends from one process: {PROBE_EVENTS / (appended - began):,.0f} events/s")
    print(f"the server's processor time for one: {cost * 1e6:.0f} µs")
    print(f"one reader folds: {PROBE_EVENTS / (time.perf_counter() - appended):,.0f} events/s")


if __name__ == "__main__":
    given = [int(word) for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch, Cluster(Path(scratch).resolve()) as cluster:
        fleet(cluster, *given, *[100, 4][len(given) :])
        stream(cluster)
