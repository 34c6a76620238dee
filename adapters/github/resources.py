"""The parts of GitHub's replies that Automata reads."""

from msgspec import Struct, field


class User(Struct, frozen=True):
    login: str
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


class Repo(Struct, frozen=True):
    full_name: str
    default_branch: str = ""
    archived: bool = False


class CollaboratorAccess(Struct, frozen=True):
    permission: str  # "admin", "write", "read" or "none". Every other role counts as one of these.


class Label(Struct, frozen=True):
    name: str = ""


class Issue(Struct, frozen=True):
    number: int
    title: str
    state: str
    html_url: str
    updated_at: str
    created_at: str = ""
    body: str | None = None
    user: User | None = None  # None for an account that was deleted, as everywhere.
    labels: tuple[Label | str, ...] = ()
    pull_request: dict[str, object] | None = None  # GitHub lists pull requests among issues.
    closed_by: User | None = None
    comments: int = 0

    def has_label(self, name: str) -> bool:
        names = (label if isinstance(label, str) else label.name for label in self.labels)
        return name.lower() in map(str.lower, names)


class Rename(Struct, frozen=True):
    before: str = field(name="from")


class IssueEvent(Struct, frozen=True):
    event: str
    created_at: str
    actor: User | None = None
    label: Label | None = None
    rename: Rename | None = None


class Tip(Struct, frozen=True):
    ref: str
    sha: str


class Pull(Struct, frozen=True):
    number: int
    html_url: str
    state: str
    head: Tip
    base: Tip
    user: User | None = None
    body: str | None = None
    merged_at: str | None = None
    merged: bool = False
    merged_by: User | None = None
    mergeable: bool | None = None  # None until GitHub has worked it out, and in a list.
    updated_at: str = ""  # A comment or a review changes it, and a result of CI does not.


class PostedComment(Struct, frozen=True):
    """In the conversation of an issue or a pull request, or with a `path` on its diff."""

    id: int
    body: str = ""
    user: User | None = None
    created_at: str = ""
    updated_at: str = ""
    path: str = ""
    line: int | None = None
    diff_hunk: str = ""
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None


class Review(Struct, frozen=True):
    id: int
    state: str
    body: str | None = None
    user: User | None = None
    submitted_at: str | None = None


class App(Struct, frozen=True):
    slug: str = ""


class Output(Struct, frozen=True):
    title: str | None = None
    summary: str | None = None
    text: str | None = None


class CheckRun(Struct, frozen=True):
    id: int
    name: str
    conclusion: str | None = None  # None while it runs.
    details_url: str | None = None
    app: App | None = None
    output: Output = field(default_factory=Output)


class CheckRuns(Struct, frozen=True):
    check_runs: tuple[CheckRun, ...]


class Status(Struct, frozen=True):
    context: str
    state: str
    description: str | None = None
    target_url: str | None = None


class Statuses(Struct, frozen=True):
    statuses: tuple[Status, ...]
