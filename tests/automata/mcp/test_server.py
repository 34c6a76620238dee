"""`automata mcp`, driven by the SDK's client over stdio."""

import asyncio
import json
import shlex
import subprocess
import sys
from contextlib import asynccontextmanager

import msgspec
import pytest
from mcp import Client, StdioServerParameters
from msgspec.structs import replace

from automata.mcp import detached
from automata.preflight.mission import MissionRequest
from events.settings import Settings
from tests.support.project import AUTOMATA, BARE, CALC, FIX, UNITTEST, wait_for
from tests.support.script import always, bash, say, when

ORDER = {"goal": "Fix add", "test": UNITTEST, "plan": False, "trigger": False}


@asynccontextmanager
async def editor(project):
    """Gives a function that returns a tool's result, or the text of its error."""
    server = StdioServerParameters(
        command=AUTOMATA, args=["mcp"], env=project.env, cwd=project.root
    )
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(f"automata_{tool}", arguments)
            return result.content[0].text if result.is_error else result.structured_content

        call.tools = [tool.name for tool in (await client.list_tools()).tools]
        yield call


@pytest.mark.slow
def test_a_mission_outlives_its_client_and_is_steered_followed_undone_and_reset(project):
    gate = project.scratch / "go"
    project.model(
        when("Linger", bash("sleep 985")),
        {"match": {"last": "Use plus"}, "times": 1, "turns": [bash(FIX)], "repeat": True},
        always(bash(f"until [ -e {gate} ]; do sleep 0.05; done"), say("Done.")),
    )

    async def first():
        async with editor(project) as call:
            verbs = ("run", "status", "reset", "rollback", "steer")
            assert call.tools == [f"automata_{verb}" for verb in verbs]
            assert (await call("status"))["missions"] == []
            assert "The goal is empty" in await call("run", goal=" ")
            assert "not valid for /bin/sh" in await call("run", goal="x", test="'")
            assert "must be a number above 0" in await call("run", **ORDER, budget_usd=-1)
            assert "has no budget." in await call("run", **ORDER, budget=1)
            assert "no mission M-009" in await call("status", mission="M-009")
            assert "automata_run starts one" in await call("reset")
            assert not (project.scratch / "state").exists()

            started = await call("run", **ORDER, budget_usd=3)
            assert (started["mission"], "cap $3.00" in started["notes"][0]) == ("M-001", True)
            assert "M-001 is at work" in await call("run", **ORDER)
            assert (await call("status", mission="1", wait_seconds=0.3))["outcome"] is None

    async def second():
        async with editor(project) as call:
            while not project.requests():
                await asyncio.sleep(0.05)
            assert await call("steer", text="Use plus") == {"mission": "M-001", "steered": True}
            assert "at work in this tree" in await call("rollback")
            gate.touch()
            passed = await call("status", mission="M-001", wait_seconds=500)
            assert (passed["outcome"], passed["rounds"]) == ("passed", 1)
            assert (await call("rollback", to=0))["changes"] == {"calc.py": "reverted"}
            assert project.read("calc.py") == CALC["calc.py"]
            assert "M-001 is over" in await call("reset")

            for name in ("M-002", "M-003"):
                assert (await call("run", **ORDER | {"goal": "Linger"}))["mission"] == name
                stopped = await call("steer", text="Stop!")
                assert (stopped["steered"], stopped["note"][:7]) == (False, "Paused.")
                assert (await call("reset"))["outcome"] == "cancelled"
                project.automata("resume")

            early = await call("run", goal="x", test="no-such-runner")
            # On a busy machine the first check may outlast the call.
            said = early if isinstance(early, str) else await call("status", wait_seconds=45)
            assert "no-such-runner" in (said if said is early else said["missions"][-1]["reason"])

    asyncio.run(first())
    asyncio.run(second())
    project.assert_nothing_left()


def test_a_mission_goes_on_when_nobody_is_left_to_hear_its_id(project):
    settings = Settings(test=UNITTEST, plan=False, trigger=False, agent="command")
    fixer = shlex.join(["sh", "-c", FIX])
    settings = replace(settings, agent_cmd=fixer, budget_usd=None, daily_budget_usd=None)
    run = project.spawn("-m", detached.__name__, program=sys.executable, stdin=subprocess.PIPE)
    run.stdout.close()
    with run.stdin:
        request = detached.RunRequest(MissionRequest("Fix add", settings, ".", "", ()), None)
        run.stdin.write(msgspec.json.encode(request).decode())
    wait_for(lambda: "M-001 passed" in run.log.read_text(), 30)


# A plain-command agent that is an MCP client, and gives the server none of its own variables.
MEDDLER = """
import asyncio, json, os, sys
from mcp import Client, StdioServerParameters

async def main(program, told):
    env = {name: os.environ[name] for name in ("AUTOMATA_HOME", "PATH", "HOME")}
    async with Client(StdioServerParameters(command=program, args=["mcp"], env=env)) as client:
        calls = {"run": {"goal": "More"}, "steer": {"text": "Pass"}, "reset": {}, "rollback": {}}
        calls["status"] = {}
        results = {n: await client.call_tool(f"automata_{n}", a) for n, a in calls.items()}
    json.dump({name: r.content[0].text for name, r in results.items()}, open(told, "w"))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.slow
def test_an_agent_that_automata_runs_can_only_look(project):
    told = project.scratch / "told.json"
    command = shlex.join([sys.executable, "-c", MEDDLER, AUTOMATA, str(told)])
    flags = ("--agent", "command", "--agent-cmd", command, "--budget-usd", "none")
    project.run(*BARE, *flags, "--max-loops", "1", expect="exhausted")
    answers = json.loads(told.read_text())
    assert json.loads(answers.pop("status"))["missions"][0]["state"] == "working"
    assert ["Only the owner" in answer for answer in answers.values()] == [True] * 4
