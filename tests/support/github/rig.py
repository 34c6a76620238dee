"""A `pr` mission with the real supervisor, checker, runner and follower, and the real gh."""

from actors.notifier.pulls.follower import Follower
from automata.log_redaction import scrubber
from projections.rules.queue import is_drained
from tests.prompts.rig import Rig, Turn
from tests.support.project import FIX


class PullRig(Rig):
    def __init__(self, project, hub, goal="Fix add", **settings):
        self.hub = hub.adopt(project)
        super().__init__(project, goal, deliver="pr", **settings)
        self.site.log.scrub = scrubber({project.root}, "")
        self.clock = 0.0  # Seconds that the follower has skipped.

    def deliver(self, says="It adds now."):
        self.play(Turn("first", (FIX,), says)).drain()
        return self

    @property
    def branch(self):
        return self.mission.delivery.delivered.branch

    def drain(self, *turns):
        """As a new `start --drain` would, with these turns for the agent."""
        state, turns = self.fleet.state, list(turns)
        since = state.seq
        self.fleet.restart(drain=True)
        follower = Follower(self.site, self._port("notifier"))
        for _ in range(40):
            if is_drained(state, since):
                assert not turns, f"{turns[0].name} never came"
                return self
            if self.mission.effect.pending:
                self.play(*turns)
                turns = []
            elif not follower.step(self.site.log.clock() + self.clock):
                self.clock += 600
        raise AssertionError("it never drained")
