"""Through kills and lost replies, no request or answer is doubled and no comment is lost."""

import pytest

from tests.simulation.promises import BrokenPromiseError
from tests.simulation.pulls import with_pull_requests
from tests.simulation.world import simulate


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 200), marks=pytest.mark.slow)])
def test_every_promise_is_kept(seeds):
    worlds = [simulate(seed, plot=with_pull_requests) for seed in seeds]
    seen = {event.type for world in worlds for event in world.events}
    assert {"revision_started", "pull_updated", "pull_closed"} <= seen


@pytest.mark.slow
def test_a_follower_that_does_not_know_its_own_request_is_caught(monkeypatch):
    monkeypatch.setattr("actors.notifier.pulls.publishing.is_ours", lambda *_: False)
    with pytest.raises(BrokenPromiseError, match="a second request"):
        [simulate(seed, plot=with_pull_requests) for seed in range(20)]
