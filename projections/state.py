"""The whole state of a workspace. `evolve.py` folds events into it."""

from collections.abc import Iterator

from msgspec import Struct, field

from events.causes.delivery import CommitBlocked
from events.owner import FleetPaused, RequestOpened, RolledBack
from events.settings import Settings
from events.system import SupervisorStarted
from events.turns import ToolDenied, TurnEnded
from events.values import Lag
from projections.analysis import Analysis
from projections.chat import Chat
from projections.cost import Cost
from projections.effectiveness import Effectiveness
from projections.health import Health
from projections.improvements import Improvements
from projections.issues import Issues
from projections.merge_queue import MergeQueue
from projections.mission import Mission
from projections.mission_table import MissionTable
from projections.pulls import Pulls
from projections.purpose import Purpose


class State(Struct):
    seq: int = 0
    time: float = 0.0

    missions: MissionTable = field(default_factory=MissionTable)
    live: dict[str, None] = {}  # The missions that a decision may concern, in order.
    foreground: str = ""  # The one mission that may work in the owner's tree.
    last_in_place: str = ""  # The latest one that had a turn there.
    since_pass: list[str] = []  # Those that have had one since the last pass there, latest first.
    counts: dict[str, int] = {}  # Ids given out, by their letter.
    requests: dict[str, RequestOpened] = {}  # Those that are open.
    answered: int = 0  # The latest answer.
    may_stay_red: dict[str, bool] = {}  # The owner's answers about tests that failed already.

    supervisor: SupervisorStarted | None = None
    settings: Settings = Settings()  # The fleet's; each mission has its own.
    configured: Settings | None = None  # As the standing fleet last started with them.
    owners_cap: float | None = None  # For the day, from `budget`.
    policy: str = ""  # The guard's, for the missions that the fleet queues itself.
    own_checkout: bool = False
    # To land there. Mission -> its last turn by then, and the owner's yes or no.
    consents: dict[str, tuple[int, bool]] = {}
    waivers: tuple[CommitBlocked, ...] = ()  # Hooks and signing that commits may go without.
    hosts: dict[str, None] = {}  # Those with a runner.
    paused: FleetPaused | None = None
    unhandled: dict[int, str] = {}  # Event -> why it could not be folded. Not yet reported.
    unreadable: dict[int, str] = {}  # Event -> why it cannot be decoded.
    lags: dict[str, Lag] = {}  # By land branch, as a mission last found it.
    rollback: RolledBack | None = None  # The latest, which may have undone another.
    rollbacks: list[RolledBack] = []  # Those that stand.
    denials: dict[str, tuple[int, ToolDenied]] = {}  # A mission's latest, with its round.

    analyses: dict[str, Analysis] = {}
    last_worker: str = ""
    last_report: TurnEnded | None = None
    chat: Chat = field(default_factory=Chat)
    cost: Cost = field(default_factory=Cost)
    effectiveness: Effectiveness = field(default_factory=Effectiveness)
    health: Health = field(default_factory=Health)
    issues: Issues = field(default_factory=Issues)
    merge_queue: MergeQueue = field(default_factory=MergeQueue)
    pulls: Pulls = field(default_factory=Pulls)
    purpose: Purpose = field(default_factory=Purpose)
    improvements: Improvements = field(default_factory=Improvements)

    @property
    def standing(self) -> bool:
        return bool(self.supervisor and self.supervisor.standing)

    @property
    def self_directed(self) -> bool:
        """Whether the fleet may find work for itself, as it may not with `--drain`."""
        return bool(self.supervisor and self.supervisor.standing and not self.supervisor.drain)

    @property
    def is_amending(self) -> bool:
        """Whether the checker has a change of the fleet's own to commit."""
        changes = self.improvements.latest.values()
        return bool(self.purpose.claude_md) or any(
            c.status in ("applying", "reverting") for c in changes
        )

    @property
    def strategy(self) -> str:
        """The strategy as first drawn, unless an improvement stands in for it."""
        return str(self.improvements.value_of("strategy", self.purpose.strategy))

    def live_missions(self) -> list[Mission]:
        return [self.missions[name] for name in self.live]

    def unfinished_runs(self) -> list[Mission]:
        """The runs whose work may lie in the owner's tree without a pass. The latest first."""
        return [self.missions[name] for name in self.since_pass]

    def listed_missions(self) -> Iterator[Mission]:
        """All but the planner's tasks."""
        return (mission for mission in self.missions.read_all() if mission.kind != "planner_task")

    def ended_missions(self, since: float = 0.0) -> list[str]:
        """The ids of the listed missions that have ended since then, in the order they did."""
        ended = [each for each in self.missions.headings() if each.ended_seq]
        ended.sort(key=lambda each: each.ended_seq)
        return [e.id for e in ended if e.ended_time >= since and e.kind != "planner_task"]

    def pack(self) -> None:
        """Compress the missions that no decision concerns. The state is the same afterwards."""
        self.missions.pack({*self.live, *self.pulls.followed})

    def is_active(self, mission: Mission) -> bool:
        """Whether anything should be running for it."""
        return self.is_served(mission) and not mission.ended and not mission.cancelling

    def is_served(self, mission: Mission) -> bool:
        """Whether the supervisor that is up works on this mission.

        `run` serves its own mission and the owner's questions; a standing fleet, all.
        """
        if mission.kind == "run":
            return mission.id == self.foreground
        if mission.kind == "planner_task":
            return mission.queued.source == "owner" or self.self_directed
        return self.standing

    def requests_of(self, mission: str) -> list[RequestOpened]:
        return [request for request in self.requests.values() if request.mission == mission]

    def next_id(self, letter: str, skip: int = 0) -> str:
        return f"{letter}-{self.counts.get(letter, 0) + 1 + skip:03}"

    def take_id(self, name: str) -> None:
        letter, _, number = name.partition("-")
        self.counts[letter] = max(self.counts.get(letter, 0), int(number))
