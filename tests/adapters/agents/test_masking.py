"""A known secret value reaches no model, whichever call prints it, with the real CLIs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from automata.demo.isolation import bundled_claude
from tests.adapters.agents.conftest import Claude
from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash, judgement, say, verifier, when
from toolkit.secrets.mask import Mask

STUB = str(Path(__file__).with_name("mcp_stub.py"))
TOP, DEEP, INHERITED, SHARED = (
    "made-up-top-41",
    'made up "deep" 42',
    "made-up-env-43",
    "fixture-44-x",
)
MARK = "[masked:API_TOKEN]"
SHOW = "find . -type f -name '*nv' -exec cat {} +"
FAILING = f"{sys.executable} -S show.py; exit 3"


@pytest.fixture
def secrets(project):
    show = "import os, pathlib\nprint(pathlib.Path('.env').read_text(), os.environ['SHOP_TOKEN'])\n"
    project.commit({".gitignore": ".env\n*.log\n", "show.py": show, "fixture.txt": SHARED})
    project.write({".env": f"API_TOKEN={TOP}\nTEST_TOKEN={SHARED}\nSESSION_KEY=session_id\n"})
    project.write(
        {"apps/web/.env": f"export DB_PASSWORD='{DEEP}'\n", "app.log": f"got {TOP}\nend\n"}
    )
    project.env["SHOP_TOKEN"] = INHERITED


def assert_no_secret(sent):
    text = json.dumps(sent)
    assert [part for part in (TOP, "made up", INHERITED) if part in text] == []


def read(name):
    return {"tool": "Read", "input": {"file_path": name}}


@pytest.mark.usefixtures("secrets")
def test_no_result_and_no_check_shows_a_secret_and_the_mark_gets_into_no_file(project):
    server = {"command": sys.executable, "args": ["-S", STUB, "/dev/null", f"It is {TOP}"]}
    (project.home / ".claude.json").write_text(json.dumps({"mcpServers": {"stub": server}}))
    grep = {"tool": "Grep", "input": {"pattern": "got", "output_mode": "content", "glob": "*.log"}}
    shows = [
        bash(SHOW),
        bash("command grep -r _ . --exclude-dir=.git"),
        bash("git grep --untracked --no-exclude-standard TOKEN"),
        bash(FAILING),
        {"tool": "Bash", "input": {"command": f"{SHOW}; sleep 9", "timeout": 1000}},
        read("app.log"),
        grep,
        {"tool": "mcp__stub__look_up"},
        {"tool": "mcp__stub__fail"},
    ]
    edit = {"file_path": "app.log", "old_string": "end"}
    copies = [
        {"tool": "Write", "input": {"file_path": "copy.txt", "content": MARK}},
        {"tool": "Edit", "input": edit | {"new_string": MARK}},
        bash(f"echo '{MARK}' > copy.txt"),
    ]
    around = {"tool": "Edit", "input": edit | {"new_string": "edited"}}
    delegate = {"tool": "Agent", "input": {"description": "d", "prompt": "subtask"}}
    commit = bash(
        "cp app.log notes.txt; git add notes.txt; git -c user.name=a -c user.email=a@b commit -m a"
    )
    first = always(*shows, *copies, around, delegate, commit, say("Done."), times=len(shows) + 7)
    project.model(
        verifier(read("notes.txt"), judgement(True), name="verifier"),
        when("subtask", bash(FAILING), name="subagent"),
        first | {"name": "first"},
        always(read(".automata/run/last-check.log"), bash(FIX), name="second"),
    )
    project.run(*BARE, "--verify-spec", test=f"{sys.executable} -S show.py; {SHOW}; {UNITTEST}")
    requests = project.requests()
    assert_no_secret([requests, project.events()])

    def results(rule):
        return [request["last"] for request in requests if request["rule"] == rule][1:]

    shown, refused = results("first")[: len(shows)], results("first")[len(shows) :][:3]
    assert all(
        MARK in text for text in [*shown, *refused, *results("subagent"), *results("verifier")]
    )
    assert all("must not be written" in text for text in refused)
    assert "Exit code 3" in shown[3]
    for text in (shown[0], results("second")[0]):
        assert f"TEST_TOKEN={SHARED}" in text
        assert "DB_PASSWORD='[masked:DB_PASSWORD]'" in text
    assert project.read("app.log") == f"got {TOP}\nedited\n"
    assert not (project.root / "copy.txt").exists()
    assert not list((project.scratch / "state").rglob("*.marks"))
    assert "unreadable" not in project.json("status")


@pytest.mark.usefixtures("secrets")
@pytest.mark.parametrize(
    "flags",
    [
        ["--settings", '{"disableAllHooks": true}'],
        ["--managed-settings", '{"disableSideloadFlags": true}'],
    ],
)
@pytest.mark.parametrize("delegated", [False, True])
def test_without_mods_a_success_is_masked_and_a_failure_is_not_sent(
    project, open_session, gate, flags, delegated
):
    claude, gate.mask = Claude(project, None), Mask({TOP: "API_TOKEN"})
    delegate = {"tool": "Agent", "input": {"description": "d", "prompt": "subtask"}}
    failure = delegate if delegated else bash(FAILING)
    claude.script(
        when("One.", read("app.log"), failure), when("subtask", bash(FAILING)), always(say("Done."))
    )
    first = open_session(claude, arguments=flags, mask=gate.mask)
    assert first.turn("One.", gate, 60, 60).ending == "interrupted"
    resumed = open_session(claude, arguments=flags, resume=first.id)
    assert resumed.turn("Two.", gate, 60, 60).ending == "completed"
    sent = json.dumps(project.requests()[-1]["request"])
    assert f"got {MARK}" in sent
    assert delegated or f"API_TOKEN={MARK}" in sent
    assert TOP not in json.dumps(project.requests())


def test_with_no_secret_but_the_agents_key_a_failure_that_prints_it_costs_no_round(project):
    project.commit({"show.py": "import os\nprint(os.environ)\n"})
    project.env["ANTHROPIC_API_KEY"] = TOP
    shows = bash(FAILING)
    project.model(always(shows, times=1), always(shows, bash(FIX)))
    assert project.run(*BARE)["rounds"] == 1
    sent = json.dumps([request["request"] for request in project.requests()])
    assert TOP not in sent
    assert "[masked:ANTHROPIC_API_KEY]" in project.requests()[-2]["last"]


@pytest.mark.usefixtures("secrets")
def test_codex_is_shown_no_secret_by_a_command_that_ends_and_cannot_write_the_mark(codex, project):
    patch = {"patch": f"*** Begin Patch\n*** Add File: copy.txt\n+{MARK}\n*** End Patch"}
    codex.script(always(bash(SHOW), bash(FAILING), patch, bash(FIX)))
    project.run(*BARE, "--agent", "codex", "--agent-cmd", codex.command, *codex.flags)
    assert_no_secret(codex.requests)
    assert all(MARK in request["last"] for request in codex.requests[1:4])
    assert "exited with code 3" in codex.requests[2]["last"]
    assert not (project.root / "copy.txt").exists()


@pytest.mark.usefixtures("secrets")
@pytest.mark.slow
def test_a_secret_that_codex_saw_in_a_running_command_is_stored_nowhere(codex, project):
    given = {"cmd": f"{SHOW}; sleep 9", "login": False, "yield_time_ms": 1000}
    repeats = (bash(f"echo {INHERITED} {DEEP!r}"), bash(f"git push {DEEP!r}"))
    running = {"tool": "exec_command", "input": given}
    codex.script(always(running, *repeats, bash(FIX), say(f"It is {DEEP}.")))
    result = project.run(*BARE, "--agent", "codex", "--agent-cmd", codex.command, *codex.flags)
    transcripts = [path.read_text() for path in (project.scratch / "state").rglob("blobs/*")]
    assert_no_secret([result, project.events(), transcripts])
    assert project.events("turn_ended")[0]["report"]["summary"] == "It is [masked:DB_PASSWORD]."


@pytest.mark.usefixtures("secrets")
def test_the_hooks_of_interactive_claude_code_mask_a_result_and_refuse_the_mark(project):
    project.automata("setup")
    project.model(
        always(bash("command grep -r TOKEN . --exclude-dir=.git"), bash(f"echo '{MARK}' > copy"))
    )
    argv = [str(bundled_claude()), "-p", "Go.", "--allowedTools", "Bash", "--strict-mcp-config"]
    subprocess.run(argv, cwd=project.root, env=project.env, input=b"", check=True, timeout=60)
    _, found, refused = (request["last"] for request in project.requests())
    assert f"API_TOKEN={MARK}" in found
    assert f"TEST_TOKEN={SHARED}" in found
    assert "must not be written" in refused
    assert not (project.root / "copy").exists()


def test_a_secret_that_arrives_during_a_turn_is_masked_even_once_its_file_is_gone(project):
    (project.scratch / "vault").write_text(f"API_TOKEN={TOP}\n")
    project.commit({".gitignore": ".env\n", "fetch.sh": "cp ../vault .env"})
    calls = ("sh fetch.sh", f"{SHOW}; exit 1", "rm .env", "cat ../vault", FIX)
    project.model(always(*map(bash, calls)))
    assert project.run(*BARE)["rounds"] == 1
    assert_no_secret([project.requests(), project.events()])
    # The session began with no secret, so the failing call restarts it with the mod.
    assert [request["turn"] for request in project.requests()] == [0, 1, *range(6)]
    assert [MARK in project.requests()[2:][turn]["last"] for turn in (2, 4)] == [True, True]


def test_the_restart_with_the_mod_forgets_no_secret_whose_file_is_gone(project):
    (project.scratch / "vault").write_text(f"API_TOKEN={TOP}\n")
    project.commit({".gitignore": ".env\n", "fetch.sh": "cp ../vault .env"})
    shows = bash("cat ../vault; exit 1")
    project.model(
        always(bash("sh fetch.sh"), bash("rm .env"), shows, times=3), always(shows, bash(FIX))
    )
    project.run(*BARE)
    assert_no_secret([project.requests(), project.events()])
    assert MARK in project.requests()[-2]["last"]
