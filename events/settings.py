"""The settings in force, recorded whole so that a decision never depends on a file or a default.

This struct is also the schema of flags, `AUTOMATA_*` variables and `config.toml`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

OWN_BRANCH = "automata/landed"  # Where missions land unless `land_branch` says otherwise.

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
CountOrOff = Annotated[int, Meta(ge=0, le=1_000_000)]
Amount = Annotated[float, Meta(gt=0, le=1e9)]
Percent = Annotated[float, Meta(ge=0, lt=100)]
Tokens = Annotated[int, Meta(ge=1, le=10**12)]
AgentKind = Literal["claude", "codex", "command"]
RoleAgent = Literal["", AgentKind]  # Empty for the worker's.
PermissionMode = Literal["dontAsk", "acceptEdits", "bypassPermissions", "default", "auto"]


class Settings(Struct, frozen=True, kw_only=True):
    # The check
    test: str = ""
    quick_test: str = ""
    flaky_reruns: CountOrOff = 2
    tolerate_failing: bool = False
    expect_hang: bool = False
    allow_test_changes: tuple[str, ...] = ()
    refactor: bool = False

    # The loop
    plan: bool = True
    trigger: bool = True
    verify_spec: bool = False
    max_loops: Count = 10
    stagnation: CountOrOff = 3
    handoff_rounds: Count = 4

    # Money and time. A timeout of None stretches with the baseline check.
    budget_usd: Amount | None = 10.0
    daily_budget_usd: Amount | None = 25.0
    time_zone: str = ""  # Empty keeps the workspace's.
    budget_tokens: Tokens | None = None
    prices: tuple[str, ...] = ()
    billing: Literal["auto", "api", "subscription"] = "auto"
    reserve_percent: Percent = 20.0
    allow_overage: bool = False
    on_limit: Literal["wait", "stop"] = "wait"
    agent_timeout: Amount | None = None
    idle_timeout: Amount | None = None
    test_timeout: Amount | None = None
    review_timeout: Amount = 120.0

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
    workers: Annotated[int, Meta(ge=1, le=256)] = 1
    land_branch: str = ""
    prepare: str = ""
    copy_files: tuple[str, ...] = ()
    serial_checks: bool = False
