"""Bad input gets one message and exit 2, before any spending."""

import subprocess

import pytest

from automata.server.binary import server_binary
from tests.support.project import BARE, FIX, wait_for
from tests.support.script import always, bash


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--goal", " "], "goal is empty"),
        (["--test", ""], "test command is empty"),
        (["--test", "no-such-runner -q"], "no-such-runner"),
        (["--test", "sh -c no-such-runner"], "cannot start"),
        (["--test", "echo 'unclosed"], "cannot start"),
        (["--max-loops", "0"], "--max-loops"),
        (["--budget-usd", "nan"], "--budget-usd"),
        (["--budget-usd", "-1"], "--budget-usd"),
        (["--until", "25:00"], "--until"),
        (["--max-lops", "3"], "--max-lops"),
    ],
)
def test_a_bad_flag_is_named(project, flags, named):
    project.model(always(bash(FIX)))
    done = project.automata(*project.run_arguments(*BARE, *flags), code=2)
    assert named in done.stderr
    assert (done.stdout, project.requests()) == ("", [])


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("config.toml", "max_lops = 3", "Did you mean max_loops?"),
        ("config.toml", "max_loops = ", "config.toml"),
        ("config.toml", 'redis_url = "redis://127.0.0.1:9"', "does not belong in a repository"),
        ("policy.toml", "git-push = ", "policy.toml"),
        ("prompts/wroker.md", "Hello", "overrides nothing"),
    ],
)
def test_a_bad_file_is_named(project, name, content, named):
    project.write({f".automata/{name}": content})
    assert named in project.automata(*project.run_arguments(*BARE), code=2).stderr


def test_doctor_says_what_is_missing_and_run_refuses(project):
    assert project.json("doctor")["ok"]
    project.env["AUTOMATA_AGENT_CMD"] = str(project.scratch / "nowhere")
    assert "Install Claude Code" in project.automata("doctor", code=1).stdout
    assert "AUTOMATA_AGENT_CMD" in project.automata(*project.run_arguments(), code=2).stderr


@pytest.mark.parametrize(
    ("options", "refused_for"),
    [
        ("--appendonly no", "appendonly"),
        ("--appendonly yes --appendfsync no", "appendfsync"),
        ("--appendonly yes --maxmemory-policy allkeys-lru", "maxmemory-policy"),
        ("--appendonly yes --appendfsync always", None),
    ],
)
def test_an_outside_server_is_used_only_if_it_would_keep_the_log(
    project, tmp_path_factory, options, refused_for
):
    folder = tmp_path_factory.mktemp("s")
    argv = ["--port", "0", "--unixsocket", "s", *options.split()]
    project.spawn(*argv, program=server_binary(), cwd=folder, stdout=subprocess.DEVNULL)
    wait_for((folder / "s").exists)
    project.env["AUTOMATA_REDIS_URL"] = f"unix://{folder}/s"
    project.model(always(bash(f'test -z "$AUTOMATA_REDIS_URL" && {FIX}')))
    if refused_for:
        assert refused_for in project.automata(*project.run_arguments(*BARE), code=2).stderr
    else:
        project.run(*BARE)
