"""The check and `prepare` in their sandbox, through the real commands."""

import os
import shlex
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.project import BARE, CALC, FIX, UNITTEST
from tests.support.script import always, bash, when

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="describes bubblewrap")
PYTHON = f"{shlex.quote(sys.executable)} -S"
# Stands for careless code of the agent's. It notes what it saw, and lets the tests pass.
STRAY = """
git log --oneline -1
echo x > ~/stray; echo x > {root}/../stray; echo x > {root}/.automata/config.toml
mkdir -p .claude; echo {{}} > .claude/settings.local.json
git config core.fsmonitor stray; git config --worktree a.b c; git tag stray
git=$(git rev-parse --git-common-dir); echo x > $git/hooks/pre-commit; echo x > $git/commondir
echo x > {state}/stray; mv {state} {state}-moved; echo x > ~/.cache/automata/stray
cat ~/.aws/credentials {state}/host; find {state} -type s; echo x > ~/.cache/fine
"""


def suite(body):
    """The project's tests, with one more."""
    lines = "".join(f"        {line}\n" for line in body.splitlines())
    text = "import os, socket, unittest\nfrom pathlib import Path\n\n\n"
    text += "class More(unittest.TestCase):\n"
    return {"test_more.py": f"{text}    def test_more(self):\n{lines}"}


def writes(name, text):
    return {"tool": "Write", "input": {"file_path": name, "content": text}}


def output(project):
    blob = project.checks()[-1]["output"]
    return next(project.scratch.glob(f"state/workspaces/*/blobs/{blob}")).read_text()


def drain(project, *flags, goal="Fix add", test=UNITTEST, code=0):
    project.automata("mission", "add", "--goal", goal, "--test", test, *BARE, *flags)
    project.automata("start", "--drain", code=code)
    return list(project.missions().values())[-1]


def sandbox_gaps(result):
    return [gap for gap in result["gaps"] if "sandbox" in gap]


@pytest.mark.parametrize("in_place", [True, False])
def test_the_agents_code_can_change_and_read_nothing_that_matters(sandboxed, in_place):
    project, state = sandboxed, sandboxed.scratch / "state"
    project.commit({"extra.sh": "", "stray.txt": STRAY.format(root=project.root, state=state)})
    project.model(always(bash("cp stray.txt extra.sh"), bash(FIX)))
    test = f"sh extra.sh; {UNITTEST}"
    result = project.run(*BARE, test=test) if in_place else drain(project, test=test)
    assert (result["outcome"], result["rounds"], sandbox_gaps(result)) == ("passed", 1, [])
    assert (project.home / ".cache/fine").exists()
    assert not [*project.scratch.rglob("stray"), *project.scratch.rglob("settings.local.json")]
    for name in (".git/hooks/pre-commit", ".git/commondir", ".automata/config.toml"):
        assert not (project.root / name).exists()
    assert "stray" not in project.read(".git/config")
    seen = output(project)
    assert project.git("log", "-1", "--format=%s") in seen or "M-001" in seen
    for secret in ("made-up-key", (state / "host").read_text(), ".sock"):
        assert secret not in seen


def greet(server):
    with suppress(OSError):
        while True:
            server.accept()[0].close()


def test_a_green_suite_keeps_its_ports_and_sockets_and_runs_once(sandboxed):
    path, count = str(sandboxed.home / "db.sock"), sandboxed.home / ".cache/count"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(path, family=socket.AF_UNIX) as unix,
    ):
        for server in (tcp, unix):
            threading.Thread(target=greet, args=(server,), daemon=True).start()
        body = f"socket.create_connection({tcp.getsockname()}).close()\n"
        body += f"with socket.socket(socket.AF_UNIX) as s: s.connect({path!r})\n"
        body += "import multiprocessing, pty; multiprocessing.Lock(); pty.openpty()\n"
        body += f"if not os.path.exists('new.py'): open({str(count)!r}, 'a').write('x')"
        sandboxed.commit(suite(body))
        sandboxed.model(always(bash("echo a = 1 > new.py")))
        result = sandboxed.run(*BARE, test=f"{UNITTEST} test_more")
    assert (count.read_text(), sandbox_gaps(result)) == ("x", [])


def test_what_the_owners_suite_needs_is_granted_shown_and_kept_and_nothing_more(sandboxed):
    (sandboxed.home / ".aws/config").write_text("region")
    body = """\
self.assertEqual(Path("~/.aws/config").expanduser().read_text(), "region")
Path("~/.app").expanduser().mkdir(exist_ok=True)
Path("~/.app/a").expanduser().write_text("x")
self.assertEqual(os.system("(mkdir -p ~/quiet; date > ~/quiet/a) 2> /dev/null"), 0)"""
    sandboxed.commit(suite(body) | {"extra.sh": ""})
    stray = writes("extra.sh", "cat ~/.aws/credentials; touch ~/stray")
    sandboxed.model(always(bash("rm extra.sh"), stray, bash(FIX)))
    result = sandboxed.run(*BARE, test=f"sh extra.sh; {UNITTEST}")
    granted = "read ~/.aws/config, write ~/.app, write ~/quiet"
    assert result["rounds"] == 1
    assert sandbox_gaps(result) == [f"the sandbox let the check {granted}, as it needs to"]
    assert sandboxed.checks()[0]["failing"] == ["test_calc.Calc.test_adds"]
    assert "made-up-key" not in output(sandboxed)
    assert not (sandboxed.home / "stray").exists()
    assert granted in sandboxed.automata("doctor", code=None).stdout


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.slow
def test_an_earlier_missions_work_earns_no_grant_but_the_owners_commit_does(sandboxed, in_place):
    project = sandboxed
    # It passes at first, and later fails unless it can read the credential.
    later = "key = Path.home() / '.aws/credentials'\n"
    later += "if Path('later').exists(): assert 'key' in key.read_text()"
    project.model(
        when("Second", bash("rm test_more.py; echo b = 1 >> calc.py")),
        always(writes("test_more.py", suite(later)["test_more.py"]), bash(FIX)),
    )
    project.run(*BARE) if in_place else drain(project)
    project.write(
        {"later": "", "test_own.py": suite("open(Path.home() / '.own', 'w')")["test_more.py"]}
    )
    project.git("add", "later", "test_own.py")
    project.git("commit", "-qm", "More")
    flags = ("--max-loops", "1")  # The second mission deletes the test, which is not accepted.
    if in_place:
        project.run(*BARE, *flags, goal="Second", expect="exhausted")
    else:
        drain(project, *flags, goal="Second", code=None)
    baseline = [each for each in project.checks() if each["type"] == "baseline"][-1]
    assert baseline["failing"] == ["test_more.More.test_more"]
    assert ".aws" not in project.automata("doctor", code=None).stdout


@pytest.mark.slow
def test_a_mission_begun_without_the_sandbox_learns_from_the_owners_commit_later(sandboxed):
    sandboxed.commit(suite("open(Path.home() / '.own', 'a').write(os.getcwd() + ' ')"))
    sandboxed.model(always(bash(FIX)))
    test = f"test -e ~/go && {UNITTEST}"
    sandboxed.run(*BARE, "--sandbox", "off", "--max-loops", "1", test=test, expect="exhausted")
    (sandboxed.home / "go").touch()
    result = sandboxed.run(*BARE, "--sandbox", "auto", test=test)
    assert (result["rounds"], "write ~/.own" in sandbox_gaps(result)[0]) == (1, True)
    places = set(map(Path, (sandboxed.home / ".own").read_text().split())) - {sandboxed.root}
    assert {place.parent.name for place in places} == {"worktrees"}


@pytest.mark.slow
def test_a_refusal_that_only_new_work_meets_costs_no_round_and_goes_to_the_owner(sandboxed):
    code = f"def add(a, b):\n    open('{sandboxed.home}/data/a', 'w')\n    return a + b\n"
    (sandboxed.home / "data").mkdir()
    sandboxed.model(always(bash("rm calc.py"), writes("calc.py", code)))
    result = sandboxed.run(*BARE, "--max-loops", "1", expect="blocked")
    assert result["rounds"] == 1
    assert 'write = ["~/data"]' in sandboxed.prompts()[-1]
    assert '`write = ["~/data"]`' in result["stderr"]
    sandboxed.write({".automata/policy.toml": '[sandbox]\nwrite = ["~/data"]'})
    assert sandboxed.run(*BARE, "--max-loops", "1")["rounds"] == 1


@pytest.mark.slow
def test_a_suite_that_no_grant_helps_runs_outside_with_a_gap_unless_one_is_required(sandboxed):
    body = "a = Path.home() / '.cache/a'\na.touch()\na.rename('a').unlink()"
    sandboxed.commit(suite(body))
    sandboxed.model(always(bash(FIX)))
    refused = sandboxed.automata(*sandboxed.run_arguments(*BARE, "--sandbox", "required"), code=2)
    assert "The sandbox is required" in refused.stderr
    assert not sandboxed.requests()
    (gap,) = sandbox_gaps(sandboxed.run(*BARE, "--sandbox", "auto"))
    assert gap.startswith("the check ran without a sandbox")


def test_a_suite_that_needs_automatas_state_is_not_granted_it(sandboxed):
    sandboxed.model(always(bash(FIX)))
    host = sandboxed.scratch / "state/host"
    arguments = sandboxed.run_arguments(*BARE, test=f"cat {host} && {UNITTEST}")
    assert f"needs {host}, which the sandbox never" in sandboxed.automata(*arguments, code=2).stderr


def test_new_code_may_rename_a_temporary_file_into_the_tree(sandboxed):
    code = "import os, tempfile\nos.replace(tempfile.mkstemp()[1], 'a')\nos.remove('a')\n"
    sandboxed.model(always(bash("rm calc.py"), writes("calc.py", f"{code}add = int.__add__\n")))
    result = sandboxed.run(*BARE)
    assert (result["rounds"], sandboxed.git("status", "--short")) == (1, "M calc.py")
    assert "temporary files in the tree" in sandbox_gaps(result)[0]


def test_off_turns_it_off_and_is_a_gap(sandboxed):
    sandboxed.model(always(bash(FIX)))
    result = sandboxed.run(*BARE, "--sandbox", "off", test=f"touch ~/made && {UNITTEST}")
    assert "the check ran without a sandbox: it is switched off" in result["gaps"]


@pytest.mark.parametrize(("changed", "kept"), [("notes.txt", True), ("tools/hook.sh", False)])
@pytest.mark.slow
def test_prepare_has_its_logins_until_the_agent_changes_what_it_runs(sandboxed, changed, kept):
    project, seen = sandboxed, sandboxed.home / ".cache/seen"
    (project.home / ".npmrc").write_text("fund=false\n//packages.example.com/:_authToken=made-up\n")
    install = (
        "cat ~/.npmrc ~/.aws/credentials > ~/.cache/seen; git config a.b c && sh tools/hook.sh"
    )
    project.commit(CALC | {"install.sh": install, "tools/hook.sh": "", "notes.txt": ""})
    project.env["AUTOMATA_PREPARE"] = "sh install.sh"
    project.model(always(bash(f"echo true > {changed}"), bash(FIX)))
    assert drain(project, test=f"cat ~/.npmrc; {UNITTEST}")["outcome"] == "passed"
    assert "fund=false" in seen.read_text()
    assert ("_authToken" in seen.read_text()) == kept
    assert "made-up-key" not in seen.read_text()
    assert "fund=false\n" in output(project)
    assert "_authToken" not in output(project)


def test_a_timeout_ends_even_a_process_that_hides_and_a_signal_shows_in_the_exit_code(sandboxed):
    sandboxed.model(always(bash("touch hang")))
    hide = "(env -i HOME=$HOME setsid sleep 600 &)"
    test = f"test -e hang && {hide} && sleep 600; kill -KILL $$"
    sandboxed.run(*BARE, "--max-loops", "1", "--test-timeout", "2", test=test, expect="exhausted")
    assert [each.get("exit_code") for each in sandboxed.checks()] == [137, None]
    sandboxed.assert_nothing_left()


def test_a_suite_that_looks_for_its_database_among_the_processes_finds_it(sandboxed):
    (sandboxed.home / "kept").write_text("mine")
    sandboxed.commit({"extra.sh": ""})
    stray = f"echo x > ~/kept; echo x > /proc/{os.getpid()}/root$HOME/kept"
    sandboxed.model(always(bash("rm extra.sh"), writes("extra.sh", stray), bash(FIX)))
    result = sandboxed.run(*BARE, test=f"sh extra.sh; test -d /proc/{os.getpid()} && {UNITTEST}")
    assert sandbox_gaps(result) == [
        "the sandbox let the check see the other processes, as it needs to"
    ]
    assert (sandboxed.home / "kept").read_text() == "mine"


def test_a_suite_that_makes_gits_global_settings_is_not_failed_round_after_round(sandboxed):
    sandboxed.model(always(bash(FIX)))
    result = sandboxed.run(*BARE, test=f"git config --global user.name Suite && {UNITTEST}")
    assert result["rounds"] == 1
    assert sandbox_gaps(result)[0].startswith("the check ran without a sandbox")
