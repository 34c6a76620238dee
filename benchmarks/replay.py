"""A full replay through every projection, beside `eventsourcing` on SQLite with the same events.

python -m benchmarks.replay [EVENTS]

The baseline only reads, decodes and counts them. A second figure has the peer do the same job,
feeding the same projections.
"""

import gc
import os
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import DomainEvent, datetime_now_with_tzinfo

from automata.workspace import Workspace
from benchmarks.months import grow, history, recorded_mission
from events.log.codec import DECODER
from projections.evolve import replayed
from tests.support.project import CALC, Project

PAGE = 2000


class Happened(DomainEvent):
    fields: dict[str, Any]


def peer_with(events, database):
    module = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(database)}
    peer, workspace = Application(env=module), uuid.uuid4()
    numbered = enumerate(events, 1)
    while page := list(islice(numbered, PAGE)):
        now = datetime_now_with_tzinfo()
        peer.events.put([Happened(workspace, n, now, fields) for n, fields in page])
    return peer


def peer_events(peer):
    start = 1
    while page := peer.recorder.select_notifications(start, PAGE):
        yield from (peer.mapper.to_domain_event(stored).fields for stored in page)
        start = page[-1].id + 1


def peer_count(peer, count):
    assert Counter(fields["type"] for fields in peer_events(peer)).total() == count


def peer_replay(peer):
    events = peer_events(peer)
    pages = iter(lambda: msgspec.convert(list(islice(events, PAGE)), list[DECODER.type]), [])
    assert not replayed(chain.from_iterable(pages)).unhandled


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main(size=200_000):
    gc.set_threshold(100_000)  # As the command has it, so that the peer is not held back.
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        project.commit(CALC)
        mission = recorded_mission(project)
        with patch.dict(os.environ, project.env), Workspace.at(project.root).open() as opened:
            grow(opened.site.log, history(mission), size, len(mission))
            count = opened.site.log.head()
            peer = peer_with(islice(history(mission), count), project.scratch / "peer.db")
            jobs = {
                "automata replay": lambda: project.automata("replay"),
                "eventsourcing": lambda: peer_count(peer, count),
                "with projections": lambda: peer_replay(peer),
            }
            runs = [{name: seconds(job) for name, job in jobs.items()} for _ in range(3)]
    rates = {name: count / statistics.median(run[name] for run in runs) for name in jobs}
    for name, rate in rates.items():
        print(
            f"{name:16} {rate:9,.0f} events/s ({rate / rates['eventsourcing']:.1f} x) of {count:,}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
