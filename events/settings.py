"""The settings in force, recorded whole so that a decision never depends on a file or a default.

This is their stored form, so it has no ranges, and a choice that a release had is never removed.
What may be given today is in `projections/rules/settings.py`.
"""

from typing import Literal

from msgspec import Struct

OWN_BRANCH = "automata/landed"  # Where missions land unless `land_branch` says otherwise.

AgentKind = Literal["claude", "codex", "command"]
RoleAgent = Literal["", AgentKind]  # Empty for the worker's.
PermissionMode = Literal["dontAsk", "acceptEdits", "bypassPermissions", "default", "auto"]


class Settings(Struct, frozen=True, kw_only=True):
    # The check
    test: str = ""
    quick_test: str = ""
    flaky_reruns: int = 2
    tolerate_failing: bool = False
    expect_hang: bool = False
    allow_test_changes: tuple[str, ...] = ()
    # Empty in a mission of 0.1.0, where a change goes back to the agent unless it is announced.
    test_changes: Literal["", "judge", "owner"] = ""
    refactor: bool = False

    # The loop
    plan: bool = True
    spec_dir: str = ""  # Empty moves a plan's spec out of the tree.
    trigger: bool = True
    verify_spec: bool | Literal["auto"] = False  # Only True ends a mission that gets no verdict.
    max_loops: int = 10
    stagnation: int = 3
    handoff_rounds: int = 4

    # Money and time. A timeout of None stretches with the baseline check.
    budget_usd: float | None = 10.0
    daily_budget_usd: float | None = 25.0
    time_zone: str = ""  # Empty keeps the workspace's.
    budget_tokens: int | None = None
    prices: tuple[str, ...] = ()
    billing: Literal["auto", "api", "subscription"] = "auto"
    reserve_percent: float = 20.0
    allow_overage: bool = False
    on_limit: Literal["wait", "stop"] = "wait"
    agent_timeout: float | None = None
    idle_timeout: float | None = None
    test_timeout: float | None = None
    review_timeout: float = 600.0

    # The agents
    agent: AgentKind = "claude"
    agent_cmd: str = ""
    agent_args: str = ""
    model: str = ""
    review_agent: RoleAgent = ""
    review_cmd: str = ""
    review_model: str = ""
    verify_agent: RoleAgent = ""
    verify_cmd: str = ""
    verify_model: str = ""
    planner_agent: RoleAgent = ""
    planner_cmd: str = ""
    planner_model: str = ""
    permission_mode: PermissionMode = "dontAsk"
    sandbox: Literal["auto", "required", "off"] = "auto"

    # The standing fleet
    workers: int = 1
    review_every: int = 10
    deliver: Literal["land", "branch", "pr"] = "land"
    land_branch: str = ""
    base: str = ""  # What a mission's own branch is made from.
    issue_label: str = ""  # The fleet takes the GitHub issues that have it.
    prepare: str = ""
    copy_files: tuple[str, ...] = ()
    serial_checks: bool = False

    @property
    def lands_on(self) -> str:
        return self.land_branch or OWN_BRANCH
