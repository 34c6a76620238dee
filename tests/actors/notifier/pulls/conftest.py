import pytest

from tests.support.github.rig import PullRig
from tests.support.github.stand_in import stand_in


@pytest.fixture
def hub(tmp_path):
    with stand_in(tmp_path / "github") as hub:
        yield hub


@pytest.fixture
def rig(project, hub):
    """A mission whose request is open, as number 1."""
    return PullRig(project, hub).deliver()
