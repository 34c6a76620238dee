"""A scratch project, driven through the real command line, server and Claude Code CLI."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil

from automata.demo.isolation import bundled_claude, isolated_environment, scripted_model
from automata.server.binary import server_binary
from toolkit.processes.child_reaper import environment_of

BIN = Path(sys.executable).parent
AUTOMATA = str(BIN / "automata")
UNITTEST = f"{shlex.quote(sys.executable)} -S -m unittest -v"
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q"
CALC = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "test_calc.py": (
        "import unittest\n\nfrom calc import add\n\n\nclass Calc(unittest.TestCase):\n"
        "    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n\n"
        "    def test_zero(self):\n        self.assertEqual(add(2, 0), 2)\n"
    ),
}
FIX = "printf 'def add(a, b):\\n    return a + b\\n' > calc.py"
COMMAND_SECONDS = 120
BARE = ("--no-plan", "--no-trigger")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Project:
    def __init__(self, scratch, name="project"):
        self.scratch, self.root, self.home = scratch, scratch / name, scratch / "home"
        self.root.mkdir(parents=True)
        self.home.mkdir(exist_ok=True)
        self._stack = contextlib.ExitStack()
        self._request_log = scratch / "requests.jsonl"
        self.env = isolated_environment(self.home, "http://127.0.0.1:9")
        self.env["PATH"] = f"{BIN}:{server_binary().parent}:{self.env['PATH']}"
        self.env |= {
            "AUTOMATA_HOME": str(scratch / "state"),
            "AUTOMATA_AGENT_CMD": str(bundled_claude()),
            "AUTOMATA_SANDBOX": "off",
            "AUTOMATA_VERIFY_SPEC": "false",  # It costs a turn. A test of it takes this out.
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        }

    def close(self):
        self._stack.close()
        while left := self.processes():  # One may fork between the look and the signal.
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(content)

    def read(self, name):
        return (self.root / name).read_text()

    def git(self, *arguments):
        identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        argv = ["git", *identity, *arguments]
        return subprocess.check_output(argv, cwd=self.root, env=self.env, text=True).strip()

    def commit(self, files, message="Start"):
        if not (self.root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "-m", message)

    def model(self, *rules):
        """Script the model. A later call serves the commands that are started after it."""
        server = self._stack.enter_context(scripted_model(list(rules), self._request_log))
        self.env["ANTHROPIC_BASE_URL"] = server.url
        return server

    def requests(self):
        text = self._request_log.read_text() if self._request_log.exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def prompts(self):
        return [request["prompt"] for request in self.requests() if request["turn"] == 0]

    def spawn(self, *arguments, program=AUTOMATA, **options):
        """In the background. Its standard error goes to the file `process.log`."""
        log = self.scratch / f"stderr-{time.monotonic_ns()}.log"
        options = {
            "cwd": self.root,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            **options,
        }
        with log.open("w") as stderr:
            process = subprocess.Popen(
                [program, *arguments], env=self.env, stderr=stderr, text=True, **options
            )
        process.log = log
        self._stack.callback(process.kill)
        return process

    def automata(self, *arguments, code=0, **options):
        options = {"cwd": self.root, "input": "", "timeout": COMMAND_SECONDS, **options}
        argv = [AUTOMATA, *arguments]
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True, **options)
        assert code is None or done.returncode == code, (
            f"{done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def honcho(self, **options):
        return self.spawn("start", program=str(BIN / "honcho"), **options)

    def json(self, *arguments, code=0, **options):
        return json.loads(self.automata(*arguments, "--json", code=code, **options).stdout)

    def run_arguments(self, *flags, goal="Fix add", test=UNITTEST):
        return ["run", "--goal", goal, "--test", test, "--json", *flags]

    def run(self, *flags, expect="passed", timeout=COMMAND_SECONDS, **given):
        """`automata run` to its end. Returns its result, with its progress under "stderr"."""
        arguments = self.run_arguments(*flags, **given)
        done = self.automata(*arguments, code=int(expect != "passed"), timeout=timeout)
        result = json.loads(done.stdout) | {"stderr": done.stderr}
        assert result["outcome"] == expect, done.stderr
        assert "could not handle" not in done.stderr, done.stderr
        return result

    def missions(self):
        return {mission["mission"]: mission for mission in self.json("status")["missions"]}

    def events(self, kind=None):
        lines = self.automata("log", "--json").stdout.split("\n")[:-1]
        return [event for event in map(json.loads, lines) if kind in (None, event["type"])]

    def checks(self):
        return [event["result"] for event in self.events("check_finished")]

    def processes(self):
        """Everything that was started for this project and still runs."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                ours = environment_of(process).get("HOME") == str(self.home)
                if ours or process.cwd().startswith(str(self.scratch / "state")):
                    found.append(process)
        return found

    def process(self, text):
        """The oldest process of this project's whose command line holds the text.

        A child has its parent's command line until it runs its own, and may have a lower id.
        """
        found = {}
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                if text in " ".join(process.cmdline()):
                    found[process] = process.create_time()
        return min(found, key=found.get, default=None)

    def describe_processes(self):
        lines = []
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                lines.append(str(process.as_dict(["pid", "ppid", "status", "cmdline"])))
        return lines

    def assert_nothing_left(self):
        try:
            wait_for(lambda: not self.processes(), 10)
        except AssertionError as error:
            error.add_note("\n".join(["Still running:", *self.describe_processes()]))
            raise
