"""The simulated fleet with pull requests: the real follower, and a GitHub that loses replies."""

from collections import Counter, defaultdict
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

from msgspec.structs import replace

from actors.notifier.pulls import posts
from actors.notifier.pulls.follower import Follower
from actors.runtime.actor import Actor
from adapters.github import resources as github
from adapters.github.errors import NoReplyError, RateLimitedError
from adapters.github.location import Location
from automata.history.audit import audit
from events.checks import DeliveredBranch, LandingFinished
from events.settings import Settings
from projections.rules.queue import is_drained
from tests.simulation.world import STORMY_STEPS
from toolkit.errors import SetupError

AT = Location("simulated", "team", "project")


class Killed(BaseException):
    """The notifier died between a write and its event."""


class MemoryGitHub:
    def __init__(self, world):
        self.world, self.pulls, self.tips, self.red = world, [], {}, set()
        self.said, self.client = defaultdict(list), SimpleNamespace(counted=0)

    def push(self, _site, _git, mission, request, wanted, _committer):
        """In place of the checker's delivery."""
        step, branch = (mission.id, request.step, request.epoch), mission.id
        if request.catch_up:
            tip = self.tips[branch]
            return LandingFinished(*step, "merged", commit=tip, checkpoint=tip)
        if not wanted():
            return LandingFinished(*step, "withdrawn")
        commit = self.tips[branch] = f"{request.tree}@{branch}"
        delivered = DeliveredBranch(branch, commit, "origin/main", "base", "main", pushed=True)
        return LandingFinished(*step, "landed", branch, commit, delivered=delivered)

    def _written(self, result):
        if self.world.chance(0.4):
            raise self.world.random.choice([NoReplyError("lost"), Killed()])
        return result

    def pull(self, number):
        if self.world.chance(0.1):
            raise self.world.random.choice([NoReplyError("away"), RateLimitedError(5)])
        pull = self.pulls[number - 1]
        head = github.Tip(pull.head.ref, self.tips[pull.head.ref])
        return replace(pull, head=head, updated_at=str(len(self.said[number])))

    def pulls_from(self, _owner, branch):
        return [self.pull(pull.number) for pull in self.pulls if pull.head.ref == branch]

    def open_pull(self, _owner, branch, base, _title, body):
        tips = github.Tip(branch, ""), github.Tip(base, "base")
        self.pulls.append(
            github.Pull(len(self.pulls) + 1, "url", "open", *tips, body, mergeable=True)
        )
        return self._written(self.pulls[-1])

    def describe_pull(self, number, body):
        self.pulls[number - 1] = replace(self.pulls[number - 1], body=body)
        return self._written(None)

    def say(self, number, body, by):
        self.said[number].append(
            github.PostedComment(len(self.said[number]), body, github.User(by))
        )

    def comment(self, number, body):
        return self._written(self.say(number, body, "owner"))

    def comments(self, number):
        return self.said[number]

    def statuses(self, ref):
        return [github.Status("ci", "failure")] * (ref in self.red)

    def can_write(self, user):
        return user.login == "owner"

    def issue(self, number):
        return github.Issue(number, "", "closed", "", "")

    def reviews(self, _):
        return []

    review_comments = check_runs = reviews

    def meddle(self):
        pull, roll = self.world.random.choice(self.pulls), self.world.random.random()
        if roll < 0.7:
            self.say(pull.number, "Change it", "owner" if roll < 0.55 else "visitor")
        elif roll < 0.94:
            self.red.add(self.tips[pull.head.ref])
        elif pull.state == "open":
            self.pulls[pull.number - 1] = replace(pull, state="closed", merged=roll < 0.97)


class SimulatedNotifier(Actor):
    name = "notifier"

    def __init__(self, world, hub):
        super().__init__(world.site("home"))
        self.start()
        self.follower = Follower(self.site, self.port)
        self.follower._main, self.follower._apis = None, {AT: hub}
        self.follower._locations = {"origin": AT}


def with_pull_requests(world):
    """A plot for `simulate`."""
    hub = world.hub = MemoryGitHub(world)
    world.plot = "pulls"
    with (
        patch("tests.simulation.effects.land", hub.push),
        patch("actors.notifier.pulls.follower.location_of", lambda *_, **__: AT),
        patch("actors.notifier.pulls.follower.template_in", lambda *_: ""),
    ):
        _run(world, hub)
    _check(world, hub)


def _run(world, hub):
    world.log.open()
    world.start("supervisor", "home")
    for plan in (True, False, False):
        world.owner.queue("goal", Settings(test="check", deliver="pr", plan=plan, max_loops=20))
    notifier = SimulatedNotifier(world, hub)
    for _ in range(2 * STORMY_STEPS):
        world.step()
        world.crash(world.doomed)
        world.doomed = None
        if world.chance(0.004):
            world.strike()
        if world.chance(0.1):
            try:
                notifier.view.sync()
                notifier.follower.step(world.now)
            except Killed:
                notifier = SimulatedNotifier(world, hub)
        if hub.pulls and world.chance(0.01):
            hub.meddle()
        if world.truth.requests and world.chance(0.03):
            with suppress(SetupError):
                world.owner.answer(next(iter(world.truth.requests)), "yes")
    world.stormy = False
    with patch("tests.simulation.world.is_drained", _missions_are_drained):
        for _ in range(30):
            world.settle()
            for _ in range(4):
                world.now += 300
                notifier.view.sync()
                notifier.follower.step(world.now)


def _missions_are_drained(state, since):
    with patch("projections.rules.queue.are_pulls_settled", lambda _: True):
        return is_drained(state, since)


def _check(world, hub):
    state, heads = world.truth, [pull.head.ref for pull in hub.pulls]
    world.require(len(set(heads)) == len(heads), "a mission got a second request")
    world.require(is_drained(state, since=0), "a request is still owed something")
    for mission in state.missions.values():
        if mission.outcome == "passed":
            world.require(mission.pull.opened, f"{mission.id} has no request")
    for pull in hub.pulls:
        mission, said = state.missions[pull.head.ref], hub.said[pull.number]
        shown = "merged" if pull.merged else pull.state
        world.require(mission.pull.state == shown, f"{mission.id} was not seen to be {shown}")
        answers = Counter(key for each in said for key in posts.answered_in(each.body))
        asks = (each for each in said if hub.can_write(each.user) and each.body == "Change it")
        asked = {f"comment:{each.id}" for each in asks}
        answered = {key for key in answers if key.startswith("comment:")}
        world.require(set(answers.values()) <= {1}, f"{mission.id} answered twice")
        world.require(answered <= asked, f"{mission.id} acted on a visitor's words or its own")
        if shown == "open" and mission.outcome == "passed" and not state.requests_of(mission.id):
            world.require(answered == asked, f"{mission.id} left a comment unanswered")
    difference = audit(world.events, state.seq).difference
    world.require(not difference, difference)
