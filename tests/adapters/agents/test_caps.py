"""Roles, and caps that bind or are refused."""

import re
import sys
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import fields

from adapters.agents.codex.config import why_no_sandbox
from adapters.agents.drivers import driver_of
from adapters.agents.protocol import Driver
from automata.commands.run import run
from automata.config.settings import parse_setting
from automata.preflight.roles import find_program, resolve_roles
from events.missions import WaitStarted
from events.owner import MissionQueued
from events.settings import AgentKind, RoleAgent, Settings
from events.values import Window
from projections.mission import Mission
from projections.rules.barriers import Stop, barrier
from projections.rules.roles import (
    AGENTS,
    Price,
    RoleConfig,
    price_of,
    role_config,
    roles_in,
    unenforceable,
)
from projections.state import State
from projections.text.wording import render
from tests.support.paths import ROOT
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import FORTY_CENTS, always, bash, say, when
from toolkit.errors import SetupError

NO_CAPS = {"budget_usd": None, "daily_budget_usd": None}


def test_a_role_takes_after_the_worker_unless_its_agent_differs():
    given = Settings(agent="codex", agent_cmd="/x", model="gpt", review_agent="claude")
    assert role_config(given, "reviewer") == RoleConfig("claude", "", "opus")
    assert (
        role_config(given, "arbiter")
        == role_config(given, "planner")
        == RoleConfig("codex", "/x", "gpt")
    )
    given = Settings(model="sonnet", verify_cmd="/v", planner_agent="codex")
    assert role_config(given, "arbiter") == RoleConfig("claude", "/v", "sonnet")
    assert role_config(given, "planner") == RoleConfig("codex", "", "")


def test_a_models_own_price_comes_before_the_price_for_any():
    given = Settings(prices=parse_setting("prices", "1/0.1/8, big = 5 / 0.5 / 30", "--prices"))
    assert (price_of(given, "big"), price_of(given, "")) == (Price(5, 0.5, 30), Price(1, 0.1, 8))


@pytest.mark.parametrize("text", ["2/10", "a=b/c/d", "-1/0/0", "nan/0/0", "1,5/0/2"])
def test_a_malformed_price_is_named(text):
    with pytest.raises(SetupError, match="--prices must be"):
        parse_setting("prices", text, "--prices")


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"agent": "command"}, "none, and run `automata configure --daily-budget-usd none`"),
        ({"agent": "command"}, 'For `automata start`, write budget_usd = "none"'),
        ({"agent": "command", "budget_tokens": 5, **NO_CAPS}, "--budget-tokens none"),
        ({"agent": "codex", "model": "b", "prices": ("a=1/1/1",)}, "--prices b=INPUT"),
        ({"review_agent": "codex"}, "The reviewer is Codex"),
        ({"review_agent": "codex", "trigger": False}, None),
        ({"agent": "codex", "prices": ("1/1/1",)}, None),
        ({"agent": "codex", "budget_tokens": 5, **NO_CAPS}, None),
        ({"agent": "command", **NO_CAPS}, None),
        ({"planner_agent": "command"}, "so the fleet's daily cap of $25.00 cannot be enforced"),
        ({"planner_agent": "command", "daily_budget_usd": None, "budget_tokens": 5}, None),
    ],
)
def test_a_cap_that_could_not_bind_is_refused_with_what_to_do(given, advice):
    settings = Settings(**given)
    refusal = unenforceable(settings, roles_in(settings, planner=True))
    assert advice in render(refusal) if advice else refusal is None


def test_a_plain_command_needs_a_command_line_and_another_program_is_not_taken_for_codex(tmp_path):
    with pytest.raises(SetupError, match="Give --agent-cmd"):
        resolve_roles({"agent": "command"}, ["worker"], tmp_path, in_place=True)
    with pytest.raises(SetupError, match="is not Codex"):
        resolve_roles(
            {"agent": "codex", "agent_cmd": sys.executable, **NO_CAPS},
            ["worker"],
            tmp_path,
            in_place=True,
        )


@pytest.mark.parametrize("given", ["./agent", "../agent", "./here", "sub/here"])
def test_a_relative_program_is_found_from_the_folder_or_the_projects_root(given, tmp_path):
    for folder in (".git", "sub"):
        (tmp_path / folder).mkdir()
    for name in ("agent", "sub/here", ".git/HEAD"):
        (tmp_path / name).touch(0o700)
    found = Path(find_program(given, "agent_cmd", "command", tmp_path / "sub"))
    assert (found.is_absolute(), found.is_file(), found.name) == (True, True, Path(given).name)


def test_a_command_line_that_needs_a_shell_is_refused_unless_it_brings_one(tmp_path):
    with pytest.raises(SetupError, match="sh -c"):
        find_program("true && true", "agent_cmd", "command", tmp_path)
    for fine in ("sh -c 'true && true'", "true '|'"):
        assert find_program(fine, "agent_cmd", "command", tmp_path).endswith(fine)


def test_codex_is_tried_without_automatas_secrets(monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-ours")
    assert "[]" in why_no_sandbox(("sh", "-c", 'echo "[$SLACK_BOT_TOKEN]" >&2; false'))


def test_doctor_finds_that_a_reviewers_agent_is_missing(project):
    project.env |= {"AUTOMATA_REVIEW_AGENT": "codex", "AUTOMATA_REVIEW_CMD": "no-such-codex"}
    found = {check["name"]: check for check in project.json("doctor", code=1)["checks"]}
    assert "`no-such-codex` was not found" in found["roles"]["text"]


def state_with(*agents, **fleet):
    state = State(settings=Settings(**NO_CAPS | fleet))
    for number, agent in enumerate(agents):
        queued = MissionQueued(f"M-00{number}", "Go", Settings(agent=agent, **NO_CAPS))
        state.missions[queued.mission] = Mission(queued.mission, queued, queued.settings)
    return state, *state.missions.values()


def test_a_fleets_daily_cap_keeps_an_unmetered_agent_from_starting():
    state, plain, claude = state_with("command", "claude", daily_budget_usd=5.0)
    stop = barrier(state, plain, 0)
    assert (type(stop), "daily cap of $5.00" in render(stop.reason)) == (Stop, True)
    assert barrier(state, claude, 0) is None


def test_one_vendors_limit_and_reserve_do_not_hold_the_other():
    state, codex, claude = state_with("codex", "claude")
    state.cost.codex_windows = {"Codex primary": Window(0.9, 50)}
    assert (barrier(state, codex, 0).kind, barrier(state, claude, 0)) == ("reserve", None)
    state.cost.limit = WaitStarted(claude.id, "limit", "usage limit", 200)
    assert (barrier(state, codex, 100), barrier(state, claude, 100).kind) == (None, "limit")


def test_the_default_cap_and_a_required_sandbox_refuse_a_plain_command_before_it_starts(project):
    order = project.run_arguments("--agent", "command", "--agent-cmd", "touch ran")
    assert "give --budget-usd none" in project.automata(*order, code=2).stderr
    refused = project.automata(*order, "--budget-usd=none", "--sandbox=required", code=2)
    assert "a plain command has none" in refused.stderr
    assert not (project.root / "ran").exists()


def test_a_token_cap_stands_in_for_the_default_one_and_binds_within_a_turn(codex, project):
    codex.script(always(bash("true"), repeat=True))
    flags = ("--agent", "codex", "--agent-cmd", codex.command, "--budget-tokens", "300")
    assert project.run(*BARE, *flags, expect="over_budget")["tokens"] == 360
    assert len(codex.requests) == 3


def test_a_token_cap_binds_claude_code_too(project):
    project.model(always(bash("true"), repeat=True))
    assert project.run(*BARE, "--budget-tokens", "300", expect="over_budget")["tokens"] == 360


@pytest.mark.slow
def test_codex_lands_a_mission_from_a_worktree_in_the_fleet(codex, project):
    codex.script(always(bash(FIX), say("Done.")))
    project.env |= {"AUTOMATA_AGENT": "codex", "AUTOMATA_AGENT_CMD": codex.command}
    project.env["AUTOMATA_PRICES"] = "2/0.2/20"
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    project.automata("start", "--drain")
    assert "a + b" in project.git("show", "automata/landed:calc.py")


def test_draining_needs_the_agents_of_the_queued_missions_and_no_other(project):
    (program := project.scratch / "fix").write_text(f"#!/bin/sh\n{FIX}\n")
    program.chmod(0o700)
    project.env |= {"AUTOMATA_AGENT_CMD": "no-such-claude", "AUTOMATA_DAILY_BUDGET_USD": "none"}
    agent = ("--agent", "command", "--agent-cmd", str(program), "--budget-usd", "none")
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE, *agent)
    assert "`no-such-claude` was not found" in project.automata("start", code=2).stderr
    program.chmod(0o600)
    assert "M-001 cannot start" in project.automata("start", "--drain", code=2).stderr
    program.chmod(0o700)
    project.automata("start", "--drain")
    assert "a + b" in project.git("show", "automata/landed:calc.py")


@pytest.mark.slow
def test_a_plain_command_plans_missions_whose_cap_still_binds(plain, project):
    first = {"title": "Fix", "description": "Fix add", "criteria": [], "check": "", "after": []}
    course = {"purpose": "Add well", "strategy": "Slowly", "claude_md": "", "missions": [first]}
    plain.script(when("setting the course", {"structured": course}), always(say("{}")))
    project.model(always(bash("true", usage=FORTY_CENTS), repeat=True))
    project.env |= {
        "AUTOMATA_PLANNER_AGENT": "command",
        "AUTOMATA_PLANNER_CMD": plain.command,
        "AUTOMATA_DAILY_BUDGET_USD": "none",
        "AUTOMATA_BUDGET_USD": "0.5",
        "AUTOMATA_TEST": UNITTEST,
    }
    project.automata("purpose", "Add well")
    fleet = project.spawn("start")
    wait_for(lambda: "over_budget" in fleet.log.read_text().replace(" ", "_"))
    project.automata("stop")
    assert project.missions()["M-001"]["cost_usd"] == 0.8
    assert "Note: the planner is a plain command" in fleet.log.read_text()


def test_every_kind_of_agent_has_a_row_a_driver_and_a_place_in_the_help():
    assert set(AGENTS) == set(get_args(AgentKind)) == set(get_args(RoleAgent)) - {""}
    (flag,) = (option for option in run.params if option.name == "agent")
    assert all(isinstance(driver_of(kind), Driver) and kind in flag.help for kind in AGENTS)


def test_the_manual_has_a_row_for_every_setting_and_names_every_flag():
    manual = (ROOT / "docs" / "reference" / "settings.md").read_text()
    rows = re.findall(r"^\| `([a-z_]+)` \|", manual.partition("## Limits")[0], re.MULTILINE)
    assert sorted(rows) == sorted(field.name for field in fields(Settings))
    flags = [flag for option in run.params for flag in (*option.opts, *option.secondary_opts)]
    assert [flag for flag in flags if not re.search(rf"`{flag}[` ]", manual)] == []
