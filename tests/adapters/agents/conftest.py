"""Each agent behind one face: give it a script, and ask what it was told."""

import json
import shlex
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from adapters.agents.drivers import command_of, driver_of
from adapters.agents.protocol import Launch
from automata.demo.isolation import bundled_claude
from events.settings import Settings
from tests.adapters.agents.codex_cli import codex_environment, installed_codex
from tests.adapters.agents.responses_api import ResponsesApi
from toolkit.processes.children import Children
from toolkit.secrets.mask import Mask


class Claude:
    kind, flags = "claude", ()

    def __init__(self, project, _):
        self.project, self.command = project, str(bundled_claude())

    def script(self, *rules):
        self.project.model(*rules)

    def prompts(self):
        return self.project.prompts()


class Codex:
    kind, flags = "codex", ("--prices", "2/0.2/20")

    def __init__(self, project, stack):
        self.project, self.command = project, str(installed_codex())
        self.home, self.requests, self._stack = project.home / ".codex", [], stack

    def script(self, *rules):
        self.api = ResponsesApi(rules)
        self.api.requests = self.requests
        self._stack.callback(self.api.close)
        self.project.env |= codex_environment(self.home, self.api.url)

    def prompts(self):
        return [request["prompt"] for request in self.requests if request["turn"] == 0]


class Command:
    kind, flags = "command", ("--budget-usd", "none")

    def __init__(self, project, _):
        self._rules, self._log = project.scratch / "rules.json", project.scratch / "prompts.jsonl"
        program = Path(__file__).with_name("plain_agent.py")
        self.command = shlex.join(map(str, (sys.executable, "-S", program, self._rules, self._log)))

    def script(self, *rules):
        self._rules.write_text(json.dumps(rules))

    def prompts(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]


class RecordingGate:
    def __init__(self):
        self.facts, self.usd, self.tokens = [], 0.0, 0
        self.halt = self.barred = lambda: None
        self.refusal = lambda tool, given, cwd, vouched: None
        self.mask = Mask()
        self.may_read = lambda path: True
        self.take_messages, self.now, self.scrub = str, time.time, str

    def record(self, *facts):
        self.facts += facts

    def transcribe(self, line):
        pass

    def denied(self, tool, tool_input, category, cause):
        self.facts.append((tool, category, cause))

    def spent(self, usd, tokens):
        self.usd, self.tokens = self.usd + usd, self.tokens + tokens


@pytest.fixture
def stack(project):
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=[Claude, Codex, Command], ids=lambda agent: agent.kind)
def agent(request, project, stack):
    return request.param(project, stack)


@pytest.fixture
def codex(project, stack):
    return Codex(project, stack)


@pytest.fixture
def plain(project, stack):
    return Command(project, stack)


@pytest.fixture
def gate():
    return RecordingGate()


@pytest.fixture
def open_session(project, stack):
    """A session as the runner opens it, with no log behind it."""
    site = SimpleNamespace(log=SimpleNamespace(workspace=uuid.uuid4().hex[:12]), host="test")
    children = Children(site.log.workspace, "runner")
    stack.callback(children.close)

    def start(agent, **changes):
        launch = {
            "mission": "M-001",
            "role": "verifier" if "schema" in changes else "worker",
            "command": command_of(agent.command),
            "arguments": [],
            "root": project.root,
            "cwd": project.root,
            "environment": project.env,
            "settings": Settings(agent=agent.kind, prices=("2/0.2/20",)),
            "model": "",
            "schema": None,
            "resume": "",
            "budget_usd": None,
            "sandbox": None,
            "notes": project.scratch / "notes",
        }
        session = driver_of(agent.kind).open(Launch(**launch | changes), children)
        stack.callback(session.close)
        return session

    return start
