"""The notifier's thread for GitHub. It reports what it finds, and the supervisor decides."""

import threading
from collections import Counter
from functools import cached_property, partial

from actors.notifier.conversation.incoming import Orderer
from actors.notifier.pulls import posts
from actors.notifier.pulls.issues import IssueLook, Unchanged
from actors.notifier.pulls.looking import Look
from actors.notifier.pulls.publishing import open_request, template_in, update_request
from actors.notifier.pulls.schedule import ISSUES_SECONDS, Job, Schedule
from actors.runtime.actor import describe_failure
from actors.runtime.git.trees import open_root
from actors.runtime.issues import issues_home
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.github import errors
from adapters.github.api import GitHub
from adapters.github.location import Location, locate, location_of
from events.base import Event
from events.causes.pulls import GitHubAwaited, PullReady
from events.issues import IssuesLookedAt
from events.log.stream import FencedError
from events.owner import Announced
from events.pulls import GitHubTroubleChanged, PullSkipped, PullsLookedAt
from projections.mission import Mission
from projections.rules import issues
from projections.rules.pulls import awaits_look
from toolkit.conventions.issue_templates import template_labels
from toolkit.errors import SetupError
from toolkit.git.repository import Repository

IDLE_SECONDS = 0.5
BACKOFF_MIN, BACKOFF_MAX = 1.0, 300.0
TRIES_UNTOLD = 3  # So many failures in a row may be chance.
LIMIT_SECONDS_UNTOLD = 120
TRIES_FOR_CONFLICTS = 4
UNPROCESSABLE = 422


class Follower:
    def __init__(self, site: Site, port: LogPort, order: Orderer | None = None) -> None:
        """`order` makes a mission of a labelled issue."""
        self.site, self.port, self._order = site, port, order
        self._unchanged = Unchanged()
        self.wake = threading.Event()
        self.fenced = False
        self._schedule = Schedule()
        self._apis: dict[Location, GitHub] = {}
        self._locations: dict[str, Location] = {}  # By remote.
        self._failures: Counter[str] = Counter()  # In a row: by mission, or under "" for all.
        self._unanswered = 0  # Requests in a row, of any mission.
        self._incomplete: Counter[str] = Counter()

    def serve(self) -> None:
        while not self.port.stopping:
            self.wake.clear()
            try:
                if not self.step(self.site.log.clock()):
                    self.wake.wait(IDLE_SECONDS)
            except FencedError:
                self.fenced = True
                return
            except SetupError:  # The log's server is away. What was not recorded is done again.
                self.port.stops_within(BACKOFF_MIN)

    def step(self, now: float) -> bool:
        """Attend to one request or to the issues, and say whether one was due."""
        schedule = self._schedule
        with self.port.reading() as state:
            due = schedule.next_job(state, now)
            mission = state.missions[due[1]].copy() if due and due[0] != "issues" else None
        if not due:
            if schedule.unrecorded:
                self._record(PullsLookedAt(tuple(schedule.unrecorded)))
                schedule.unrecorded.clear()
            return False
        try:
            events = self._do(due[0], mission, now) if mission else self._look_at_issues()
        except FencedError:
            raise
        except Exception as error:  # noqa: BLE001 - shown by `status`, and tried again
            self._after_failure(due[1], error)
            return True
        self._unanswered = 0
        for name in ("", due[1]):
            del self._failures[name]
            if name in self.port.state.pulls.troubles:
                events.append(GitHubTroubleChanged("", name))
        self._record(*events)
        return True

    @cached_property
    def _main(self) -> Repository:
        return open_root(self.site)

    def _api(self, at: Location) -> GitHub:
        if at not in self._apis:
            self._apis[at] = GitHub(at, self.site.environment, self.site.state_dir / "github")
        return self._apis[at]

    def _look_at_issues(self) -> list[Event]:
        assert self._order
        with self.port.reading() as state:
            after, settings = state.seq, state.settings
        at, base = issues_home(self._main, settings, self.site.environment)
        labels = partial(template_labels, self._main, self._main.tip_of(base.ref) or "HEAD")
        IssueLook(self.site, self.port, self._api(at), self._order, labels, self._unchanged).run()
        self._schedule.issues_due = self.site.log.clock() + ISSUES_SECONDS
        with self.port.reading() as state:
            return [IssuesLookedAt(after)] if issues.awaits_look(state) else []

    def _do(self, job: Job, mission: Mission, now: float) -> list[Event]:
        delivered, environment = mission.delivery.delivered, self.site.environment
        assert delivered
        remote = delivered.base.removesuffix(f"/{delivered.base_branch}")
        if not (at := self._locations.get(remote) or locate(self._main, remote, environment)):
            if mission.pull.opened:
                raise SetupError(f"The remote {remote} no longer names a repository on GitHub.")
            return [PullSkipped(mission.id, delivered.link)]
        self._locations[remote] = at
        api, scrub = self._api(at), self.site.scrub_for(mission)
        look, counted = Look(api, mission, scrub), api.client.counted
        if job == "look":
            try:
                return self._look(look, now)
            finally:
                self._schedule.note_look(mission.id, now, api.client.counted - counted)
        if mission.pull.opened and look.pull.state != "open":  # It ended during the revision.
            return look.events()
        public = posts.without_places(scrub, self.site)
        needs = [self.port.state.missions[name] for name in mission.queued.depends_on]
        sections = posts.sections(mission, public, needs)
        if mission.pull.opened:
            return [update_request(api, mission, look.pull, sections, public)]
        pushed_to = location_of(self._main, delivered.remote, environment, push=True) or at
        template = template_in(self._main, delivered.base_commit)
        try:
            opened = open_request(api, mission, pushed_to.owner, template, sections, scrub)
        except errors.RefusedError as error:  # Such as for a branch that has been merged by hand.
            if error.status != UNPROCESSABLE or self._failures[mission.id] < TRIES_UNTOLD:
                raise
            return [PullSkipped(mission.id, delivered.link, str(error))]
        return [opened, Announced(PullReady(mission.id, opened.url))]

    def _look(self, look: Look, now: float) -> list[Event]:
        name = look.mission.id
        if not awaits_look(self.port.state, look.mission):
            if self._schedule.is_read(name, look.pull, now):
                return look.events(is_read=True)
            events = look.events()
            self._schedule.note_reading(name, look.pull, now, found=bool(events))
            return events
        self._incomplete[name] += 1
        if not look.is_complete and self._incomplete[name] < TRIES_FOR_CONFLICTS:
            self._schedule.not_before[name] = self.site.log.clock() + self._incomplete[name]
            return []
        events = look.events()
        del self._incomplete[name]
        self._schedule.unrecorded[name] = None
        return events

    def _after_failure(self, name: str, error: Exception) -> None:
        """Only a change is recorded, and once for each start, which a drain waits for."""
        holds_all = errors.NoGhError | errors.NoLoginError | errors.RateLimitedError
        is_unanswered = isinstance(error, errors.NoReplyError)
        self._unanswered = self._unanswered + 1 if is_unanswered else 0
        is_away = self._unanswered > 2 * TRIES_UNTOLD and len(self._failures) > 1
        scope = "" if is_away or isinstance(error, holds_all) else name
        self._failures[scope] += 1
        tries = self._failures[scope]
        seconds = min(BACKOFF_MIN * 2 ** min(tries - 1, 10), BACKOFF_MAX)
        lasts = tries > TRIES_UNTOLD or isinstance(error, errors.NoGhError | errors.NoLoginError)
        if isinstance(error, errors.RateLimitedError):
            seconds, lasts = error.seconds, error.seconds > LIMIT_SECONDS_UNTOLD or lasts
        self._schedule.not_before[scope] = self.site.log.clock() + seconds
        if not lasts:
            return
        state = self.port.state
        trouble = str(error) if isinstance(error, SetupError) else describe_failure(error)
        told, started = state.pulls.troubles.get(scope), state.supervisor
        needs_owner = not isinstance(error, errors.NoReplyError | errors.RateLimitedError)
        if not told or needs_owner > told.needs_owner or (started and told.seq < started.seq):
            is_news = needs_owner and not (told and told.needs_owner)
            news = [Announced(GitHubAwaited(trouble, scope))] if is_news else []
            self._record(GitHubTroubleChanged(trouble, scope, needs_owner), *news)

    def _record(self, *events: Event) -> None:
        if events:
            self.port.emit(*events, cause=self.port.state.seq)
            self.port.latest()
