"""`why` and a mission's page, on a short and a long log: python -m benchmarks.long_log [EVENTS]

The logs are those of `benchmarks.months`. Each has its snapshot, as a fleet leaves it.
"""

import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from benchmarks.months import Subject
from tests.automata.dashboard.support import serve

REPEATS = 5
# A process inherits its parent's peak of memory, so a small one starts the command.
MEASURED = """
import os, sys, time
began, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, megabytes)
sys.exit(bool(status))
"""
Figures = tuple[float, ...]  # Seconds, seconds of CPU, and megabytes.


def command(subject: Subject, line: str) -> Figures:
    project = subject.project
    words = [sys.executable, "-c", MEASURED, sys.executable, "-m", "automata", *line.split()]
    printed = subprocess.check_output(words, cwd=project.root, env=project.env)
    return tuple(map(float, printed.split()))


def request(link: str, server: psutil.Process, path: str) -> Figures:
    address, token = urlsplit(link), link.rpartition("=")[2]
    connection = HTTPConnection(address.netloc, timeout=600)
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    connection.request("GET", f"/api/{path}", headers={"Authorization": f"Bearer {token}"})
    if (response := connection.getresponse()).status != 200:
        raise SystemExit(f"{path}: {response.status} {response.read()!r}")
    response.read()
    connection.close()
    used = sum(server.cpu_times()[:2]) - used
    return time.perf_counter() - began, used, server.memory_info().rss / 1e6


def measure(subject: Subject) -> dict[str, Figures]:
    subject.project.automata("status")
    state = subject.site.view().sync()
    name = list(state.missions)[len(state.missions) // 2]
    lines = {
        "`status`": "status",
        "`why` of a mission": f"why {name}",
        "`why` of an event": f"why {state.seq // 2}",
        "`log --mission`": f"log --mission {name}",
        "`mission show`": f"mission show {name}",
    }
    found = {}
    for title, line in lines.items():
        runs = [command(subject, line) for _ in range(REPEATS)]
        found[title] = tuple(map(statistics.median, zip(*runs, strict=True)))
    link = serve(subject.project)
    server = subject.project.process("automata ui")
    pages = {
        "a mission's page": f"missions/{name}",
        "the first screen": "overview",
        "its plots": "trends",
        "the slider, first move": f"overview?at={state.seq * 9 // 10}",
        "the slider, again": f"overview?at={state.seq // 2}",
    }
    return found | {title: request(link, server, path) for title, path in pages.items()}


def main() -> None:
    with ExitStack() as stack:
        sizes = 1000, int(sys.argv[1]) if sys.argv[1:] else 1_200_000
        subjects = [Subject(stack, size) for size in sizes]
        print(f"{'events':<24}" + "".join(f"{s.site.log.head():>34,}" for s in subjects))
        short, long = map(measure, subjects)
    for title in short:
        cells = ("{:.2f} s, {:.2f} of CPU, {:.0f} MB".format(*e[title]) for e in (short, long))
        print(f"{title:<24}" + "".join(f"{cell:>34}" for cell in cells))


if __name__ == "__main__":
    main()
