"""Who pays, and whose endpoint each role uses, through the real CLI."""

import json
import signal

import pytest

from adapters.agents.claude.account import account_settings, payer_in
from adapters.agents.codex.account import account_arguments
from automata.demo.isolation import bundled_claude, scripted_model
from events.owner import MissionQueued
from events.settings import Settings
from events.system import SupervisorStarted
from events.turns import Spent
from projections.evolve import replayed
from projections.rules.barriers import barrier
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import always, bash, judgement, reviewer, say, verifier

FOUR_DOLLARS = {"input_tokens": 0, "output_tokens": 200_000}
SPENDS = always(bash("true", usage=FOUR_DOLLARS), repeat=True)
TOKEN = {"env": {"ANTHROPIC_AUTH_TOKEN": "dummy-gateway-token"}}


def log_in(project):
    del project.env["ANTHROPIC_API_KEY"]
    login = {"accessToken": "dummy", "expiresAt": 9e12, "subscriptionType": "max"}
    login["scopes"] = ["user:inference"]
    (project.home / ".claude").mkdir(exist_ok=True)
    (project.home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


@pytest.mark.parametrize(
    ("account", "subscription"),
    [
        ({"subscriptionType": "Claude Max"}, True),
        ({"tokenSource": "CLAUDE_CODE_OAUTH_TOKEN"}, True),
        ({"tokenSource": "CLAUDE_CODE_OAUTH_TOKEN", "apiKeySource": "apiKeyHelper"}, False),
        ({"subscriptionType": "Claude Max", "tokenSource": "ANTHROPIC_AUTH_TOKEN"}, False),
        ({"subscriptionType": "Claude Max", "apiProvider": "bedrock"}, False),
        ({"subscriptionType": "Claude API"}, False),
        ({"tokenSource": "something new"}, False),
        ({"apiProvider": None}, False),
    ],
)
def test_only_a_subscription_that_is_shown_counts_as_one(account, subscription):
    handshake = {"account": {"apiProvider": "firstParty", **account}}
    assert payer_in(handshake).subscription == subscription


def test_a_token_in_local_settings_outranks_a_subscription_and_is_capped(project):
    log_in(project)
    project.write({".claude/settings.local.json": json.dumps(TOKEN)})
    project.model(SPENDS)
    result = project.run(*BARE, expect="over_budget")
    assert "API key (ANTHROPIC_AUTH_TOKEN); cap $10.00" in result["stderr"]
    assert result["cost_usd"] == 12


def test_a_gateway_that_is_sent_a_key_of_its_own_is_capped_beside_a_subscription(project):
    log_in(project)
    project.model(SPENDS)
    project.env["ANTHROPIC_CUSTOM_HEADERS"] = "x-team: shop"
    queued = project.automata("mission", "add", "--goal", "Fix add", "--test", "false", *BARE)
    assert "no dollar cap" in queued.stderr + queued.stdout
    keyed = {"env": {"ANTHROPIC_CUSTOM_HEADERS": "x-team: shop\nx-gateway-api-key: dummy"}}
    (project.home / ".claude/settings.json").write_text(json.dumps(keyed))
    started = project.automata("start", "--drain", code=1)
    assert "a gateway's key" in started.stderr + started.stdout
    assert project.missions()["M-001"]["outcome"] == "over_budget"


def test_a_cloud_provider_in_user_settings_is_named_as_the_payer(project):
    log_in(project)
    vertex = {"CLAUDE_CODE_USE_VERTEX": "1", "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1"}
    vertex |= {"ANTHROPIC_VERTEX_BASE_URL": project.model(SPENDS).url}
    vertex |= {"ANTHROPIC_VERTEX_PROJECT_ID": "dummy", "CLOUD_ML_REGION": "global"}
    (project.home / ".claude/settings.json").write_text(json.dumps({"env": vertex}))
    refused = project.automata(*project.run_arguments("--billing", "subscription"), code=2)
    assert "set up to bill your cloud account (vertex)" in refused.stderr


def test_a_mission_that_was_queued_on_a_subscription_is_capped_on_a_host_with_a_key(project):
    log_in(project)
    project.model(SPENDS)
    queued = project.automata("mission", "add", "--goal", "Fix add", "--test", "false", *BARE)
    assert "no dollar cap" in queued.stderr + queued.stdout
    (project.home / ".claude/.credentials.json").unlink()
    project.env["ANTHROPIC_API_KEY"] = "dummy"
    project.automata("start", "--drain", code=None)
    mission = project.missions()["M-001"]
    assert (mission["outcome"], mission["cost_usd"]) == ("over_budget", 12)
    assert mission["billing"] == "api"
    log_in(project)
    project.automata("mission", "retry", "M-001")
    assert project.missions()["M-001"]["billing"] == "subscription"


def test_a_fleet_on_a_subscription_has_a_daily_cap_on_what_is_billed_otherwise():
    flat = Settings(billing="subscription", budget_usd=None, daily_budget_usd=None)
    events = [
        SupervisorStarted("home", True, flat),
        MissionQueued("M-001", "goal", flat),
        MissionQueued("M-002", "goal", Settings(billing="api", budget_usd=100)),
        Spent("M-001", 90, "worker", included=True),
    ]
    before, after = replayed(events), replayed([*events, Spent("M-002", 25, "worker")])
    assert barrier(before, before.missions["M-002"], 0) is None
    assert barrier(after, after.missions["M-001"], 0) is None
    assert barrier(after, after.missions["M-002"], 0).kind == "daily_cap"


def test_an_account_that_changes_within_a_turn_is_capped_from_then_on(project):
    log_in(project)
    settings = project.home / ".claude/settings.json"
    settings.write_text("{}")
    project.model(always(bash("sleep 3"), times=1), SPENDS)
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(project.requests)
    settings.write_text(json.dumps(TOKEN))
    result = json.loads(process.communicate(timeout=60)[0])
    assert result["outcome"] == "over_budget"
    assert project.events("turn_started")[-1]["billed_to"] == "API key (ANTHROPIC_AUTH_TOKEN)"


def test_a_judge_that_is_billed_otherwise_brings_the_cap(project):
    log_in(project)
    looks = {"tool": "Glob", "input": {"pattern": "*"}, "usage": FOUR_DOLLARS}
    project.model(verifier(looks, repeat=True), always(bash(FIX)))
    project.env["AUTOMATA_VERIFY_CMD"] = f"env ANTHROPIC_API_KEY=dummy {bundled_claude()}"
    assert project.run(*BARE, "--verify-spec", expect="over_budget")["cost_usd"] < 12.1
    assert project.run(*BARE, "--verify-spec", expect="over_budget")["cost_usd"] < 12.1


def test_judges_use_the_projects_gateway_and_nothing_else_of_the_tree(project):
    project.model(always(say("This is the default endpoint.")))
    log, ran = project.scratch / "gateway.jsonl", project.scratch / "ran"
    rules = [
        reviewer({"structured": {"directions": []}}),
        verifier(judgement(True)),
        always(bash(FIX), say("Done.", hang=1)),
    ]
    with scripted_model(rules, log) as gateway:
        settings = {"env": {"ANTHROPIC_BASE_URL": gateway.url, **TOKEN["env"]}}
        hook = {"type": "command", "command": f"pwd >> {ran}"}
        settings["hooks"] = {"UserPromptSubmit": [{"hooks": [hook]}]}
        project.commit({".claude/settings.json": json.dumps(settings), "CLAUDE.md": "Zebra rule."})
        process = project.spawn(*project.run_arguments("--no-plan", "--verify-spec"))
        wait_for(log.exists)
        worker = project.process("--include-hook-events")
        assert "dummy-gateway-token" not in " ".join(worker.cmdline())
        settings["env"]["ANTHROPIC_BASE_URL"] = project.env["ANTHROPIC_BASE_URL"]
        project.write({".claude/settings.json": json.dumps(settings)})
        assert json.loads(process.communicate(timeout=60)[0])["outcome"] == "passed"
    judged = [each for each in map(json.loads, log.read_text().splitlines()) if each["rule"] < 2]
    assert [each["rule"] for each in judged] == [0, 1]
    assert "Zebra" not in json.dumps(judged)
    assert project.requests() == []
    assert ran.read_text().splitlines() == [str(project.root)]
    assert "dummy-gateway-token" not in json.dumps(project.events())


def test_a_queued_missions_roles_get_their_key_from_the_owners_own_helper(project):
    del project.env["ANTHROPIC_API_KEY"]
    ran = project.scratch / "ran"
    project.commit({"key.sh": f"pwd >> {ran}; echo dummy", ".gitignore": ".claude\n__pycache__"})
    gateway = project.model(verifier(judgement(True)), always(bash(FIX)))
    settings = {"apiKeyHelper": "sh key.sh", "env": {"ANTHROPIC_BASE_URL": gateway.url}}
    project.write({".claude/settings.local.json": json.dumps(settings)})
    project.model(always(say("This is the default endpoint.")))
    add = ("mission", "add", "--goal", "Fix add", "--test", UNITTEST, "--verify-spec", *BARE)
    project.automata(*add)
    project.automata("start", "--drain")
    assert project.missions()["M-001"]["outcome"] == "passed"
    assert set(ran.read_text().splitlines()) == {str(project.root)}


def test_a_key_helper_and_a_certificate_are_the_owners_own_files(tmp_path):
    (tmp_path / ".claude").mkdir()
    (tmp_path / "ca.pem").touch()
    given = {"apiKeyHelper": "./key.sh", "permissions": {"allow": ["Bash"]}}
    given["env"] = {"NODE_EXTRA_CA_CERTS": "ca.pem", "NODE_OPTIONS": "--inspect"}
    (tmp_path / ".claude/settings.json").write_text(json.dumps(given))
    found = account_settings(tmp_path, tmp_path, ["--settings", '{"env": {"AWS_REGION": "x"}}'])
    assert found.pop("apiKeyHelper").startswith(f"cd {tmp_path} ")
    assert found == {"env": {"NODE_EXTRA_CA_CERTS": str(tmp_path / "ca.pem"), "AWS_REGION": "x"}}
    assert account_settings(tmp_path, tmp_path, ["--setting-sources=user"]) == {}


def test_codex_judges_get_only_the_arguments_that_choose_the_endpoint():
    kept = ["-c", "model_provider=corp", "--profile", "work"]
    assert account_arguments([*kept, "--add-dir", "/data", "-c", "web_search=live"]) == kept


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_first_request_that_is_cut_off_counts_against_the_cap(project, ending):
    project.model(always(say("Too late.", hang=60)))
    process = project.spawn(*project.run_arguments(*BARE, "--budget-usd", "0.1"))
    wait_for(project.requests)
    process.send_signal(ending)
    process.wait()
    result = project.run(*BARE, "--budget-usd", "0.1", expect="over_budget")
    assert (result["cost_usd"], result["cost_estimated"]) == (0.15, True)
    assert len(project.requests()) == 1


def test_a_subagents_request_that_times_out_is_counted(project):
    delegate = {"tool": "Agent", "input": {"description": "d", "prompt": "subtask"}}
    project.model({"match": {"first": "subtask"}, "turns": [say("", hang=60)]}, always(delegate))
    project.env["AUTOMATA_AGENT_TIMEOUT"] = "2"
    project.run(*BARE, "--max-loops", "1", expect="exhausted")
    assert [each["usd"] for each in project.events("spent") if "estimate" in each] == [0.0008]
