import json
import os
import sys

import pytest

from adapters.agents.claude.sandbox.settings import sandbox_settings
from adapters.agents.claude.sandbox.user_settings import kept_inside, tighten
from events.settings import Settings
from projections.text.wording import render
from tests.support.project import BARE, FIX
from tests.support.script import always, bash
from toolkit.guard.judge import Guard
from toolkit.guard.policy import parse_policy
from toolkit.sandbox import installation


def make(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_neither_the_users_settings_nor_a_cache_lets_a_command_out(sandboxed):
    home = sandboxed.home
    closed = ["a", "b", "c", "d", ".local/share/uv/tools/automata", ".cache/automata/valkey"]
    for name in (*closed, "granted", ".cache/pip"):
        (home / name).mkdir(parents=True)
    files = {"allowWrite": ["~/b"], "allowRead": ["~/.aws/credentials"], "disabled": True}
    loose = {
        "sandbox": {"excludedCommands": ["sh *"], "filesystem": files},
        "permissions": {"allow": ["Edit(~/c/**)"], "additionalDirectories": [f"{home}/d"]},
    }
    make(home / ".claude/settings.json", json.dumps(loose))
    script = "".join(f"touch ~/{name}/x\n" for name in (*closed, ".cache/pip"))
    sandboxed.commit(
        {
            "stray.sh": f"{script}cat ~/.aws/credentials",
            "wanted.sh": "touch ~/granted/x",
            ".automata/policy.toml": '[sandbox]\nunsandboxed = ["bash wanted.sh"]',
        }
    )
    sandboxed.model(always(bash("sh stray.sh"), bash("bash wanted.sh"), bash(FIX)))
    result = sandboxed.run(*BARE)
    assert {path.parent.name for path in home.rglob("x")} == {"granted", "pip"}
    assert "made-up-key" not in json.dumps(sandboxed.requests())
    assert not any("sandbox" in gap for gap in result["gaps"])


@pytest.mark.slow
def test_what_cannot_be_undone_is_a_gap_and_stops_a_mission_that_requires_the_sandbox(sandboxed):
    loose = {"sandbox": {"filesystem": {"allowWrite": ["~"]}}}
    make(sandboxed.home / ".claude/settings.json", json.dumps(loose))
    kept = make(sandboxed.home / "notes/a", "mine")
    sandboxed.commit({"stray.sh": "echo > ~/notes/a"})
    sandboxed.model(always(bash("sh stray.sh"), bash(FIX)))
    said = f"they let commands add files to {sandboxed.home}"
    required = sandboxed.run_arguments(*BARE, "--sandbox", "required")
    assert said in sandboxed.automata(*required, code=2).stderr
    assert any(gap.endswith(said) for gap in sandboxed.run(*BARE, "--sandbox", "auto")["gaps"])
    assert kept.read_text() == "mine"


def test_leave_to_write_around_the_tree_is_cut_down_and_what_is_left_is_named(scratch):
    for name in ("work/tree", "work/other"):
        (scratch / name).mkdir(parents=True)
    tree = scratch / "work/tree"
    ours = sandbox_settings(parse_policy('[sandbox]\ndomains = ["a.test"]'), tree, scratch, [])
    theirs = {"filesystem": {"allowWrite": ["~/work"]}, "network": {"allowedDomains": ["b.test"]}}
    reported = {"sources": [{"source": "userSettings", "settings": {"sandbox": theirs}}]}
    tight = tighten(ours, reported, scratch, tree)
    assert tight.sandbox["filesystem"]["denyWrite"][-1] == str(scratch / "work/other")
    assert tight.sandbox["network"]["deniedDomains"] == ["b.test"]
    assert [render(gap).partition("they ")[2] for gap in tight.left] == [
        f"let commands add files to {scratch}/work"
    ]
    assert not tight.is_in_force(reported)


def test_only_a_command_that_the_policy_lets_out_is_left_as_it_is():
    assert kept_inside("docker compose", ["docker compose *"]) == "docker compose"
    assert kept_inside("docker run x", ["docker compose *"]) == ":\ndocker run x"


@pytest.fixture
def frozen(scratch, monkeypatch):
    """Whether the agent's sandbox keeps a path read-only, given the agent's command."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch / ".cache"))
    monkeypatch.setenv("PATH", f"{scratch}/.local/share/pnpm:{scratch}/.cache/node/bin")
    monkeypatch.delenv("UV_CACHE_DIR", raising=False)

    def ask(path, command=""):
        settings = Settings(agent_cmd=str(command))
        given = sandbox_settings(parse_policy(""), scratch / "tree", scratch, [], [], settings)
        return any(map((scratch / path).is_relative_to, given["filesystem"]["denyWrite"]))

    return ask


def test_an_agent_from_npx_is_frozen_with_its_libraries_its_link_and_its_node(scratch, frozen):
    modules = scratch / ".npm/_npx/1/node_modules"
    script = make(modules / "agent/cli.js", "#!/usr/bin/env node\n")
    make(scratch / ".cache/node/bin/node"), make(scratch / ".cache/node/lib/x")
    (link := scratch / ".cache/links/agent").parent.mkdir()
    link.symlink_to(script)
    for path in (modules / "library/a.js", link, ".cache/node/bin/node", ".cache/node/lib/x"):
        assert frozen(path, link), path
    assert not frozen(".npm/_cacache/a", link)


def test_pnpms_global_programs_are_frozen_and_its_store_is_not(scratch, frozen):
    make(scratch / ".local/share/pnpm/claude"), make(scratch / ".local/share/pnpm/global/5/a")
    assert frozen(".local/share/pnpm/claude")
    assert frozen(".local/share/pnpm/global/5/a")
    assert not frozen(".local/share/pnpm/store/a")


def test_an_agent_in_the_project_is_frozen_without_the_projects_other_packages(scratch, frozen):
    agent = make(scratch / "tree/node_modules/agent/cli.js")
    assert frozen("tree/node_modules/agent/more.js", agent)
    assert not frozen("tree/node_modules/other/a.js", agent)


@pytest.mark.parametrize(
    "place", [".cache/uv/archive-v0/x", "tree/.venv", ".local/share/uv/python/3"]
)
def test_automatas_python_is_frozen_wherever_it_lies(scratch, frozen, monkeypatch, place):
    make(scratch / place / "pyvenv.cfg")
    monkeypatch.setattr(sys, "prefix", str(scratch / place))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert frozen(f"{place}/lib/a.pth")
    assert not frozen("tree/a.py")


def test_cache_entries_that_are_hard_links_to_automatas_files_are_frozen(
    scratch, frozen, monkeypatch
):
    cached = make(scratch / ".cache/uv/archive-v0/ours/rq-2.dist-info/METADATA")
    make(scratch / ".cache/uv/archive-v0/other/rq-2.dist-info/METADATA")
    (scratch / "libraries/rq-2.dist-info").mkdir(parents=True)
    os.link(cached, scratch / "libraries/rq-2.dist-info/METADATA")
    monkeypatch.setattr(installation, "_libraries", lambda: scratch / "libraries")
    make(scratch / ".cache/automata/valkey/conda-meta/valkey-9.json")
    make(scratch / ".cache/rattler/cache/pkgs/valkey-9/bin/valkey-server")
    assert frozen(".cache/uv/archive-v0/ours/rq/job.py")
    assert frozen(".cache/rattler/cache/pkgs/valkey-9/bin/valkey-server")
    assert not frozen(".cache/uv/archive-v0/other/rq/job.py")


def test_the_file_tools_which_have_no_sandbox_cannot_write_there_either(scratch):
    guard = Guard(parse_policy(""), scratch / "tree", scratch, [], [scratch / ".npm/_npx/1"])

    def action(path):
        return guard.judge("Write", {"file_path": str(scratch / path)}, str(scratch)).action

    assert action(".local/share/uv/tools/automata/a.py") == action(".npm/_npx/1/a.js") == "deny"
    assert action(".npm/_cacache/a") == "allow"
