import pytest

from tests.actors.notifier.loopback import Services
from tests.actors.notifier.rig import Rig


@pytest.fixture
def services():
    with Services(posts_a_second=20, burst=20) as services:
        yield services
    assert services.violations == []


@pytest.fixture
def rig(empty, services):
    with Rig(empty, services) as rig:
        yield rig
