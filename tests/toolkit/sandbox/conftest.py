import tempfile
from pathlib import Path

import pytest

from tests.support.project import CALC, Project
from toolkit.sandbox.probe import sandbox_unavailable


@pytest.fixture
def scratch():
    """Not under /tmp, all of which a sandbox leaves writable."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        yield Path(name).resolve()


@pytest.fixture
def sandboxed(scratch):
    """A project with the default setting, whose owner has a made-up credential."""
    if reason := sandbox_unavailable():
        pytest.skip(reason)
    project = Project(scratch)
    del project.env["AUTOMATA_SANDBOX"]
    project.commit(CALC | {".gitignore": "__pycache__\n"})
    (project.home / ".aws").mkdir()
    (project.home / ".aws/credentials").write_text("made-up-key")
    yield project
    project.close()
