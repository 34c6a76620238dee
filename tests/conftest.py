import pytest

from tests.support import quick_claude
from tests.support.project import CALC, Project


@pytest.fixture(scope="session")
def claude_script(tmp_path_factory):
    return quick_claude.install(tmp_path_factory.mktemp("cli"))


@pytest.fixture
def empty(tmp_path, claude_script):
    """An empty folder, outside git."""
    project = Project(tmp_path.resolve())
    project.env["AUTOMATA_AGENT_CMD"] = str(claude_script)
    yield project
    project.close()


@pytest.fixture
def project(empty):
    """A repository whose `add` subtracts, with one failing test and one that passes."""
    empty.commit(CALC)
    return empty
