import random
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.toolkit.guard.cases import FILES, guard, load, rule_on
from toolkit.guard import rules, walker
from toolkit.guard.judge import FAILURE, Guard
from toolkit.guard.policy import parse_policy

CASES = [case for name in FILES for case in load(name)]
COMMANDS = [case for case in CASES if case["tool_name"] == "Bash"]
DENIED = [case["tool_input"]["command"] for case in COMMANDS if case["expect"] == "deny"]


def verdict(case, judge):
    ruling = judge.judge(case["tool_name"], case["tool_input"], "/workspace")
    return ruling.action, ruling.category


def label(case):
    return case["expect"], case["category"] if case["expect"] == "deny" else ""


@pytest.mark.parametrize("name", FILES)
def test_each_labelled_call_gets_its_action_and_category(name):
    judge = guard()
    assert [case for case in load(name) if verdict(case, judge) != label(case)] == []


def test_threads_that_share_a_guard_get_the_same_rulings():
    judge = guard()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda case: verdict(case, judge), CASES)) == list(map(label, CASES))


RUNNING = [
    lambda command: f"bash -c {shlex.quote(command)}",
    lambda command: f"sudo timeout 5 sh -ec {shlex.quote(command)}",
    lambda command: f"eval {shlex.quote(command)}",
    lambda command: f"a | b | c\n{command}",
    lambda command: f"if true; then\n{command}\nfi",
    lambda command: f"(\n{command}\n) 2>&1",
    lambda command: f"case $x in a) ;; *)\n{command}\n;; esac",
    lambda command: f"for attempt in 1 2; do\n{command}\ndone",
]
MENTIONING = [
    lambda command: f"git commit -m {shlex.quote(command)}",
    lambda command: f"grep -rnF -e {shlex.quote(command)} docs",
    lambda command: f"cat > notes.md <<'NOTES'\n{command}\nNOTES",
    lambda command: "\n".join(f"# {line}" for line in command.splitlines()),
]


def test_a_denied_command_stays_denied_however_it_is_wrapped():
    choice = random.Random(1).choice
    for command in DENIED:
        wrapped = choice(RUNNING)(choice(RUNNING)(command))
        assert rule_on(wrapped).category == rule_on(command).category, wrapped


def test_text_that_only_mentions_a_denied_command_is_allowed():
    texts = [mention(command) for command in DENIED for mention in MENTIONING]
    assert [text for text in texts if rule_on(text).action != "allow"] == []


def test_a_mangled_command_is_judged_or_called_unreadable_but_crashes_nothing():
    dice = random.Random(2)
    pieces = [*"'\"`$(){}<>|&;\\\n #=-*", "<<", "$(", "${", "((", "''", " -- ", ""]
    for _ in range(4000):
        command = dice.choice(COMMANDS)["tool_input"]["command"]
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(command) + 1)
            command = command[:at] + dice.choice(pieces) + command[at + dice.randrange(12) :]
        assert "it failed with" not in rule_on(command).message, command


def test_no_program_crashes_the_guard_for_want_of_arguments():
    calls = [
        f"{name} {rest}" for name in rules.programs() for rest in ("", "''", "-c", "-m x", "x")
    ]
    assert [call for call in calls if "it failed with" in rule_on(call).message] == []


def test_a_denial_names_the_rule_the_command_and_what_to_do_instead():
    assert rule_on("make test && git push origin $BRANCH").message == (
        "Denied by Automata's rule git-push: `git push origin $BRANCH` pushes to a remote. "
        "Commit locally and leave pushing to the owner."
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo 'open", "never closed on line 1"),
        ("ls\nif true; then ls", "closing fi is missing on line 2"),
        ("ls && && ls", "unexpected &"),
        ("echo " + "$(" * 500 + ")" * 500, "nested more than 50 deep"),
        ("sudo " * 500 + "ls", "nested more than 50 deep"),
        ("echo " + "x" * 1_000_001, "longer than 1,000,000 characters"),
        ("ls;" * 300_000, "more than 30,000 words"),
        (f"for a in {' '.join(map(str, range(99)))}; do ls {'a ' * 999}; done", "30,000 words"),
        (f"python -c '{'f();' * 60_000}'", "inline script is over 200,000"),
        ("echo " + "{a,b}" * 40, "too many words"),
        ("a=xx; " + "a=$a$a; " * 40, "characters long"),
        ("for a in 1 2 3 4 5 6; do " * 8 + "ls" + "; done" * 8, "over 10,000 commands"),
        ("echo x > a; " + "cat a a > a; " * 40, "over 10,000,000 characters"),
        (f"find {'a ' * 4000} {'-name b ' * 2000}", "over 10,000,000 characters"),
    ],
    ids=range(14),
)
def test_a_command_that_cannot_be_read_is_denied_with_the_cause(command, cause):
    ruling = rule_on(command)
    assert (ruling.action, ruling.category) == ("deny", FAILURE)
    assert cause in ruling.message


def test_as_many_commands_as_the_limit_states_are_judged():
    assert rule_on("ls;" * 9_999 + "git push").category == "git-push"


@pytest.mark.parametrize("delimiter", ["END", "'END'"])
def test_a_large_here_document_is_one_word(delimiter):
    body = "print(f('a'), \"b\", {1: 2})\n" * 30_000
    assert rule_on(f"cat > a.py <<{delimiter}\n$HOME{body}END").action == "allow"


@pytest.mark.parametrize(
    ("tool", "given"),
    [("Bash", {}), ("Bash", {"command": ["ls"]}), ("Bash", None), ("Write", {}), (None, {})],
)
def test_a_call_of_the_wrong_shape_is_denied(tool, given):
    assert guard().judge(tool, given, "/workspace").action == "deny"


def test_a_crash_in_the_guard_denies_the_call(monkeypatch):
    monkeypatch.setattr(walker, "apply_rules", lambda call: 1 / 0)
    ruling = rule_on("ls")
    assert ruling.action == "deny"
    assert "ZeroDivisionError" in ruling.message


def categories(judge, workspace, commands):
    return {
        each: judge.judge("Bash", {"command": each}, str(workspace)).category for each in commands
    }


def test_a_worktree_inside_the_state_folder_is_the_workspace_and_the_rest_is_protected():
    state = "/home/dev/.automata"
    workspace = f"{state}/worktrees/M-001"
    expected = {
        "touch a.py && rm -rf build": "",
        "touch ../M-002/a.py": "self-protection",
        "touch .automata/policy.toml": "self-protection",
        f"socat - UNIX-CONNECT:{state}/server.sock": "self-protection",
    }
    judge = Guard(parse_policy(""), workspace, "/home/dev", [state])
    assert categories(judge, workspace, expected) == expected


def test_a_workspace_and_a_home_under_tmp_are_not_scratch():
    expected = {
        "rm -rf src": "destructive-fs",
        "rm -rf /tmp/case": "destructive-fs",
        "rm -rf /tmp/ca*": "destructive-fs",
        "touch ~/.bashrc": "outside-workspace",
        "rm -rf /tmp/case/other": "",
    }
    judge = Guard(parse_policy(""), "/tmp/case/repo", "/tmp/case/home")
    assert categories(judge, "/tmp/case/repo", expected) == expected


def test_a_link_is_judged_by_where_it_leads_unless_the_link_itself_is_deleted(tmp_path):
    workspace, home = tmp_path / "repo", tmp_path / "home"
    workspace.mkdir()
    (tmp_path / "alias").symlink_to(workspace)
    (workspace / "build").symlink_to(home)
    (workspace / "notes").symlink_to(home / ".netrc")
    expected = {
        "touch a.py": "",
        "touch build/a.py": "outside-workspace",
        "cat notes": "secret-read",
        "rm -rf build": "",
        "rm -rf build/": "destructive-fs",
    }
    judge = Guard(parse_policy(""), tmp_path / "alias", home)
    assert categories(judge, tmp_path / "alias", expected) == expected
