"""An agent that is started afresh for each turn, with the prompt on its standard input."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from adapters.agents.protocol import Launch, start_agent
from toolkit.processes.children import Children
from toolkit.processes.pipes import Lines


class _ClosedOnceSent(Lines):
    def _flush(self) -> None:
        super()._flush()
        if self.process.stdin and not self._unsent:
            self.process.stdin.close()


@contextmanager
def one_shot(
    children: Children, launch: Launch, argv: Sequence[str], added: Mapping[str, str], prompt: str
) -> Iterator[Lines]:
    """Afterwards neither it nor anything that it started is left."""
    child = start_agent(children, argv, launch.cwd, {**launch.environment, **added})
    lines = _ClosedOnceSent(child.process)
    try:
        lines.send(prompt.encode())
        yield lines
    finally:
        child.end()
        lines.close()
