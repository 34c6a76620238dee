import pytest

from tests.support.project import CALC, Project


@pytest.fixture
def empty(tmp_path):
    """An empty folder, outside git."""
    project = Project(tmp_path.resolve())
    yield project
    project.close()


@pytest.fixture
def project(empty):
    """A repository whose `add` subtracts, with one failing test and one that passes."""
    empty.commit(CALC)
    return empty
