"""Checks run as RQ jobs, which leave nothing behind in the server's memory."""

import threading
from contextlib import closing

from adapters.rq_workers import Workers
from automata.server.embedded import EmbeddedServer
from events.log.servers.local import LocalServer
from events.log.stream import Log
from tests.support.project import wait_for


def test_jobs_run_in_order_and_are_cleared_away_even_after_one_that_raises(tmp_path):
    done = []

    def job(seq):
        done.append(seq)
        if seq == 2:
            raise ValueError

    def all_done():
        workers.keep(1)
        return len(done) == 3

    with closing(EmbeddedServer(tmp_path)) as server:
        server.ensure()
        log = Log(LocalServer(server.socket_path), "w")
        workers = Workers(log, "here", job)
        for seq in (1, 2, 3):
            workers.enqueue(seq)
        wait_for(all_done)
        wait_for(lambda: not log.ask("KEYS", "rq:job:*") + log.ask("KEYS", "rq:queue:*"), 10)
    assert done == [1, 2, 3]


def test_a_new_checker_clears_away_the_job_and_the_worker_of_one_that_died(tmp_path):
    begun, over = threading.Event(), threading.Event()

    def job(seq):
        begun.set()
        over.wait(60)

    with closing(EmbeddedServer(tmp_path)) as server:
        server.ensure()
        log = Log(LocalServer(server.socket_path), "w")
        earlier = Workers(log, "here", job)
        earlier.enqueue(1)
        earlier.keep(1)
        assert begun.wait(30)
        log.ask("DEL", *log.ask("KEYS", "rq:worker:*"))  # As they expire, some minutes later.
        Workers(log, "here", job).reset()
        left = log.ask("KEYS", "rq:*")
    over.set()
    assert left == [b"rq:queues"]
