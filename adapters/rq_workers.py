"""RQ workers as threads. A job supervises its own subprocess, with its own timeout."""

import contextlib
import logging
import threading
import uuid
from collections.abc import Callable

from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.worker_registration import clean_worker_registry

from events.log.servers.client import server_errors
from events.log.stream import Log

_thread = threading.local()


def perform(seq: int) -> None:
    """The job. Its one argument is the number of the event that asks for it."""
    _thread.perform(seq)


class ThreadWorker(SimpleWorker):
    """No fork, no signal handlers, no command channel; and no waiting for a dead worker."""

    max_connection_wait_time = 1.0

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Runs the job, without RQ's bookkeeping.

        The log says how it went. RQ's own record of that would cost five synced writes.
        """
        try:
            job.perform()
        finally:
            with self.connection.pipeline() as tidying:
                tidying.lrem(queue.intermediate_queue_key, 1, job.id)
                tidying.delete(job.key)
                tidying.execute()

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        pass

    def run_maintenance_tasks(self) -> None:
        """Does nothing. What is unfinished is found from the log, not from RQ's registries."""


class Workers:
    """A host's queue of jobs, and the threads that work it off."""

    def __init__(self, log: Log, host: str, job: Callable[[int], None]) -> None:
        self._log, self._job = log, job
        name = f"automata-{log.workspace}-{host}"
        self._queue = Queue(name, connection=log.server.client(), serializer="json")
        self._threads: list[threading.Thread] = []
        for logger in ("rq.worker", "rq.job"):  # What matters of a failure goes in the log.
            logging.getLogger(logger).disabled = True

    def reset(self) -> None:
        """Clear away what earlier checkers left. The log says what is still wanted."""
        self._persist(self._queue.empty)
        self._persist(self._clear_remains)

    def _clear_remains(self) -> None:
        queue, begun = self._queue, self._queue.intermediate_queue
        if names := begun.get_job_ids():
            queue.connection.delete(begun.key, *map(Job.key_for, names))
        clean_worker_registry(queue)

    def enqueue(self, seq: int) -> None:
        """Queues the job for an event.

        At least once. The job does nothing for an event that it has already taken.
        """
        name = f"{self._log.workspace}-{seq}-{uuid.uuid4().hex[:6]}"
        self._persist(lambda: self._queue.enqueue(perform, seq, job_id=name, job_timeout=-1))

    def _persist(self, attempt: Callable[[], object]) -> None:
        self._log.persist(server_errors()(attempt))

    def keep(self, count: int) -> None:
        """Keeps the wanted number of workers running.

        A worker quits when the server does, so they are counted again on every call.
        """
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        while len(self._threads) < count:
            self._threads.append(threading.Thread(target=self._work, name="check", daemon=True))
            self._threads[-1].start()

    def _work(self) -> None:
        _thread.perform = self._job
        with contextlib.suppress(RedisError):
            # Its own pool, because RQ lengthens the socket timeout of the one it is given.
            pool = self._queue.connection.connection_pool
            own = type(pool)(pool.connection_class, **pool.connection_kwargs)
            connection = type(self._queue.connection)(connection_pool=own)
            ThreadWorker([self._queue.name], connection=connection, serializer="json").work()
