"""Putting a simulated history on a real server."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from automata.workspace import Workspace
from events.log.codec import encode


@contextmanager
def opened_with(project, events):
    """The project's workspace, with these events in the place of its new log."""
    with (
        patch.dict(os.environ, project.env, clear=True),
        Workspace.at(project.root).open() as opened,
    ):
        replace_log(opened.site.log, events)
        yield opened


def replace_log(log, events):
    with log.server.client().pipeline(transaction=False) as pipeline:
        pipeline.delete(log.stream)
        for event in events:
            pipeline.xadd(log.stream, {"e": encode(event)}, id=f"0-{event.seq}")
        pipeline.execute()
