"""A tool call in a live session, beside the same CLI with a callback that does nothing.

python -m benchmarks.calls

Timed between model requests. "guard" answers the callback with Automata's guard and does nothing
else; "automata" is `automata run`, which also logs the call, its result and its cost.
"""

import itertools
import json
import statistics
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from automata.demo.isolation import bundled_claude
from tests.support.project import BARE, Project
from tests.support.script import always, bash
from toolkit.guard.judge import Guard
from toolkit.guard.policy import parse_policy

CALLS, RUNS = 60, 5
FLAGS = "-p --verbose --input-format stream-json --output-format stream-json --allowedTools Bash"
HELLO = {"subtype": "initialize", "hooks": {"PreToolUse": [{"hookCallbackIds": ["pre"]}]}}


def nothing(project, judge=lambda *_: None):
    argv, pipe = [bundled_claude(), *FLAGS.split()], subprocess.PIPE
    with subprocess.Popen(argv, cwd=project.root, env=project.env, stdin=pipe, stdout=pipe) as cli:

        def send(kind, **fields):
            cli.stdin.write(json.dumps({"type": kind, **fields}).encode() + b"\n")
            cli.stdin.flush()

        send("control_request", request_id="1", request=HELLO)
        send("user", message={"role": "user", "content": "Go"})
        for message in map(json.loads, cli.stdout):
            if message["type"] == "result":
                cli.stdin.close()
            elif message["type"] == "control_request":
                call = message["request"]["input"]
                judge(call["tool_name"], call["tool_input"], call["cwd"])
                answer = {"subtype": "success", "request_id": message["request_id"], "response": {}}
                send("control_response", response=answer)


def guard(project):
    nothing(project, Guard(parse_policy(""), project.root, project.home).judge)


def automata(project):
    project.run(*BARE, test="test -s progress")


def intervals(driver):
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        project.commit({"progress": ""})
        project.model(always(*(bash(f"cd . && echo {n} >> progress") for n in range(CALLS))))
        driver(project)
        times = [request["time"] * 1000 for request in project.requests()]
    assert len(times) == CALLS + 1
    return [later - earlier for earlier, later in itertools.pairwise(times)]


if __name__ == "__main__":
    seen = {nothing: [], guard: [], automata: []}
    for _, driver in itertools.product(range(RUNS), seen):
        seen[driver] += intervals(driver)
    floor = statistics.median(seen[nothing])
    for driver, times in seen.items():
        middle = statistics.median(times)
        print(f"{driver.__name__:9} {middle:5.1f} ms a call ({middle - floor:+.1f})")
