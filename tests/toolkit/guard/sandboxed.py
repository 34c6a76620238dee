"""Runs harmless commands through the real Claude Code CLI, against a scripted model."""

import json
import subprocess

from automata.demo.isolation import bundled_claude, isolated_environment, scripted_model


def run_commands(commands, workspace, home, sandbox, variables, log=None):
    """The output of each command."""
    turns = [{"tool": "Bash", "input": {"command": command}} for command in commands]
    arguments = ["-p", "Go.", "--output-format", "stream-json", "--verbose"]
    arguments += ["--permission-mode", "dontAsk", "--allowedTools", "Bash"]
    with scripted_model([{"turns": turns}], log) as model:
        result = subprocess.run(
            [bundled_claude(), *arguments, "--settings", json.dumps({"sandbox": sandbox})],
            cwd=workspace,
            env=isolated_environment(home, model.url) | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
    events = map(json.loads, result.stdout.splitlines())
    return [each["message"]["content"][0]["content"] for each in events if each["type"] == "user"]
