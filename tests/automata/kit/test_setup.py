import json
import shutil
import subprocess

import pytest

from automata.kit.claude_settings import PROGRAM_LINK, SETTINGS, hook_command
from automata.kit.setup import INTAKE

HARMLESS_CALL = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": "."})


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def write_settings(project, content):
    (project / SETTINGS).parent.mkdir()
    (project / SETTINGS).write_bytes(content)


def test_a_new_project_gets_blocking_hooks_ignore_entries_and_folders(automata, project):
    assert automata("setup").exit_code == 0
    hooks = json.loads((project / SETTINGS).read_text())["hooks"]
    assert {event: groups[0]["hooks"][0]["onFailure"] for event, groups in hooks.items()} == {
        "PreToolUse": "block",
        "PostToolUse": "block",
        "SubagentStop": "block",
    }
    assert (project / ".gitignore").read_text() == ".automata/state/\n.automata/run/\n"
    assert [(project / name).is_dir() for name in ("docs", "tests")] == [True, True]


def test_a_dry_run_and_a_second_run_change_nothing(automata, project):
    before = snapshot(project)
    planned = json.loads(automata("setup", "--dry-run", "--json").stdout)["changed"]
    assert snapshot(project) == before
    assert json.loads(automata("setup", "--json").stdout)["changed"] == planned != []
    after = snapshot(project)
    assert automata("setup").stdout == "Already set up; nothing to change.\n"
    assert snapshot(project) == after


def test_a_persons_settings_keep_their_content_style_and_mode(automata, project):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit é"}]}
    settings = {"model": "opus", "hooks": {"PreToolUse": [theirs], "Stop": []}}
    text = json.dumps(settings, indent="\t").replace("\n", "\r\n")
    write_settings(project, text.encode("utf-8-sig"))
    (project / SETTINGS).chmod(0o600)
    automata("setup")
    data = (project / SETTINGS).read_bytes()
    merged = json.loads(data)
    del merged["hooks"]["PostToolUse"]
    del merged["hooks"]["SubagentStop"], merged["hooks"]["PreToolUse"][1]
    assert merged == settings
    assert data.startswith(b'{\r\n\t"model"')
    assert (project / SETTINGS).stat().st_mode & 0o777 == 0o600


def test_a_persons_own_way_to_call_the_hook_is_kept_and_made_to_block(automata, project):
    hook = {"type": "command", "command": "uv run automata hook pre-tool-use"}
    write_settings(project, json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).encode())
    automata("setup")
    groups = json.loads((project / SETTINGS).read_text())["hooks"]["PreToolUse"]
    assert groups == [{"hooks": [hook | {"onFailure": "block"}]}]


def test_linked_settings_stay_linked(automata, project):
    (project / "shared.json").write_text("{}")
    (project / ".claude").mkdir()
    (project / SETTINGS).symlink_to("../shared.json")
    automata("setup")
    assert "hooks" in json.loads((project / "shared.json").read_text())


def test_only_the_missing_ignore_entry_is_added(automata, project):
    theirs = b"# caf\xe9\r\n/.automata/state\r\nnode_modules"
    (project / ".gitignore").write_bytes(theirs)
    automata("setup")
    assert (project / ".gitignore").read_bytes() == theirs + b"\r\n.automata/run/\r\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n  // mine\n  "a": 1}', "line 2"),
        (b"[]", "a JSON object"),
        (b'{"a": 1, "a": 2}', "'a' is given twice"),
        (b'{"hooks": []}', "`hooks` must be an object"),
        (b'{"hooks": {"SubagentStop": ["x"]}}', "hooks.SubagentStop must be a list of objects"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_settings_that_cannot_be_parsed_are_refused_before_any_change(
    content, cause, automata, project
):
    write_settings(project, content)
    before = snapshot(project)
    result = automata("setup")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert snapshot(project) == before


def test_settings_that_switch_hooks_off_get_a_warning(automata, project):
    write_settings(project, b'{"disableAllHooks": true}')
    assert "no hook runs" in automata("setup").stderr


def test_what_git_would_commit_names_no_path_of_this_machine(automata, project):
    automata("setup")
    subprocess.run(["git", "init", "-q"], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    files = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.split()
    assert files == [str(INTAKE), str(SETTINGS), ".gitignore", ".mcp.json", "spec.md"]
    installed = str((project / PROGRAM_LINK).readlink().parent)
    assert [name for name in files if installed in (project / name).read_text()] == []


def test_the_server_is_added_beside_a_persons_own_and_their_intake_is_kept(automata, project):
    theirs = {"db": {"command": "db-mcp", "args": ["é"]}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": theirs}), "utf-8-sig")
    (project / INTAKE).parent.mkdir(parents=True)
    (project / INTAKE).write_text("Mine.\n")
    automata("setup")
    servers = json.loads((project / ".mcp.json").read_text())["mcpServers"]
    assert (list(servers), servers["db"]) == (["db", "automata"], theirs["db"])
    assert (project / INTAKE).read_text() == "Mine.\n"


def test_a_persons_own_way_to_start_the_server_is_kept(automata, project):
    theirs = '{"mcpServers": {"automata": {"command": "uvx"}}}'
    (project / ".mcp.json").write_text(theirs)
    automata("setup")
    assert (project / ".mcp.json").read_text() == theirs


def test_a_list_of_servers_that_is_not_an_object_is_refused(automata, project):
    (project / ".mcp.json").write_text('{"mcpServers": []}')
    assert "`mcpServers` must be an object" in automata("setup").stderr
    assert not (project / SETTINGS).exists()


def test_the_hook_finds_automata_by_the_link_or_by_a_teammates_path(automata, project, shell):
    automata("setup")
    scripts = (project / PROGRAM_LINK).readlink().parent
    assert shell(hook_command("pre-tool-use"), HARMLESS_CALL).returncode == 0
    shutil.rmtree(project / ".automata")
    assert shell(hook_command("pre-tool-use"), HARMLESS_CALL, PATH=str(scripts)).returncode == 0


def test_without_automata_the_guard_blocks_and_says_what_to_do(shell):
    result = shell(hook_command("pre-tool-use"), HARMLESS_CALL)
    assert result.returncode == 2
    assert "Install Automata" in result.stderr


@pytest.mark.parametrize("name", ["pre-tool-use", "post-tool-use", "subagent-stop"])
def test_in_a_guarded_session_the_hooks_stand_down_without_starting_automata(name, shell):
    result = shell(hook_command(name), AUTOMATA_GUARDED="1")
    assert (result.returncode, result.stderr) == (0, "")
