"""A child's three pipes, served from one thread so that none can fill up and block the others."""

import os
import selectors
import time
from collections import deque
from collections.abc import Iterator
from subprocess import Popen

CHUNK = 1 << 16
LINE_MAX = 128 << 20
STDERR_KEPT = 8000
EXIT_POLL_SECONDS = 0.05


class Pipes:
    def __init__(self, process: Popen[bytes]) -> None:
        self.process = process
        self._selector = selectors.DefaultSelector()
        self._unsent = bytearray()
        for pipe, name in ((process.stdout, "stdout"), (process.stderr, "stderr")):
            assert pipe
            self._selector.register(pipe, selectors.EVENT_READ, name)
        if process.stdin:
            os.set_blocking(process.stdin.fileno(), False)

    @property
    def open(self) -> bool:
        return any(key.data for key in self._selector.get_map().values())

    def send(self, data: bytes) -> None:
        assert self.process.stdin
        if not self._unsent:
            self._selector.register(self.process.stdin, selectors.EVENT_WRITE)
        self._unsent += data
        self._flush()

    def chunks(self, seconds: float) -> Iterator[tuple[str, bytes]]:
        """What can be read within `seconds`, each with the name of its stream."""
        for key, _ in self._selector.select(seconds):
            if not key.data:
                self._flush()
            elif chunk := os.read(key.fd, CHUNK):
                yield key.data, chunk
            else:
                self._selector.unregister(key.fileobj)

    def close(self) -> None:
        self._selector.close()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe:
                pipe.close()

    def _flush(self) -> None:
        assert self.process.stdin
        try:
            del self._unsent[: os.write(self.process.stdin.fileno(), self._unsent[:CHUNK])]
        except BlockingIOError:
            return
        except BrokenPipeError:  # It has exited, which the reader is about to see.
            self._unsent.clear()
        if not self._unsent:
            self._selector.unregister(self.process.stdin)


class Lines(Pipes):
    """Standard output by the line, and the end of standard error."""

    def __init__(self, process: Popen[bytes]) -> None:
        super().__init__(process)
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()
        self._stderr = b""

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace").strip()

    def line(self, seconds: float) -> bytes | None:
        """The next line of output.

        None if no line came in time. Raises EOFError once the process has exited.
        """
        deadline = time.monotonic() + seconds
        while not self._lines:
            # Its exit is what counts, because a grandchild may hold the pipe open.
            exited = self.process.poll() is not None
            pause = 0 if exited else EXIT_POLL_SECONDS if self.open else 0.002
            streams = [self._take(*chunk) for chunk in self.chunks(min(pause, seconds))]
            late = time.monotonic() >= deadline
            if exited and not self._lines and (late or not streams):
                if not self._partial:
                    raise EOFError
                self._take("stdout", b"\n")
            if late:
                break
        return self._lines.popleft() if self._lines else None

    def _take(self, stream: str, chunk: bytes) -> str:
        if stream == "stderr":
            self._stderr = (self._stderr + chunk)[-STDERR_KEPT:]
            return stream
        *whole, rest = chunk.split(b"\n")
        if whole:
            self._lines.extend([bytes(self._partial) + whole[0], *whole[1:]])
            self._partial.clear()
        if len(self._partial) < LINE_MAX:  # A longer line is cut, and so skipped as not JSON.
            self._partial += rest
        return stream
