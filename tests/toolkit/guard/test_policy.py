import pytest

from tests.toolkit.guard.cases import TESTS, guard, rule_on
from toolkit.errors import SetupError
from toolkit.guard.policy import CATEGORIES, parse_policy, read_policy_text


def actions(policy, commands):
    return {command: rule_on(command, policy).action for command in commands}


def write_policy(root, content):
    (root / ".automata").mkdir()
    (root / ".automata/policy.toml").write_bytes(content)


def test_a_category_can_be_allowed_or_asked_and_the_strictest_part_of_a_call_decides():
    expected = {
        "git push": "allow",
        "git push && gh pr create": "ask",
        "gh pr create && npm publish": "deny",
    }
    assert actions('git-push = "allow"\n[github-write]\naction = "ask"', expected) == expected


def test_an_exception_by_command_covers_that_command_and_no_other():
    policy = """
        [git-push]
        allow_commands = ["git push origin agent/*", "git push  backup"]
        ask_commands = ["git push origin main"]
        deny_commands = ["git push *--force"]
    """
    expected = {
        "cd web && timeout 9 /usr/bin/git push origin 'agent/cart'": "allow",
        "git push backup": "allow",
        "git push backup --mirror": "deny",
        "git push origin main": "ask",
        "git push origin agent/cart --force": "deny",
        "git push origin agent/cart; git push": "deny",
        "git push origin agent/$(cat .env)": "deny",
    }
    assert actions(policy, expected) == expected


def test_a_policy_can_add_commands_and_tools_that_no_rule_knows():
    policy = '[deploy]\ndeny_commands = ["./bin/ship", "mcp__ops__*"]'
    assert rule_on("bash bin/ship --now", policy).category == "deploy"
    assert rule_on("cat bin/ship", policy).action == "allow"
    assert guard(policy).judge("mcp__ops__page", {}, "/workspace").action == "deny"


def test_an_exception_by_path_holds_for_its_own_category_only():
    policy = """
        [secret-read]
        allow_paths = [".env.test"]
        deny_paths = ["customers/*.csv"]
        [outside-workspace]
        allow_paths = ["~/notes"]
        [destructive-fs]
        allow_paths = ["app/[id]/generated"]
    """
    expected = {
        "cd src && source ../.env.test": "allow",
        "cat .env.test .env": "deny",
        "head customers/2024.csv": "deny",
        "touch customers/2024.csv": "allow",
        "touch ~/notes/today.md": "allow",
        "touch ~/notes-old/today.md": "deny",
        "rm -rf ~/notes": "deny",
        "rm -rf 'app/[id]/generated'": "allow",
    }
    assert actions(policy, expected) == expected


def test_a_path_that_may_not_be_deleted_does_not_go_with_its_folder():
    policy = '[destructive-fs]\ndeny_paths = ["build/keys"]'
    expected = {"rm -rf build": "deny", "rm -rf build/*": "deny", "rm -rf build/lib": "allow"}
    assert actions(policy, expected) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("git-push = ", "not valid TOML"),
        ('git_push = "ask"', "did you mean 'git-push'"),
        ('deploy = "maybe"', "use one of deny, ask, allow"),
        ("deploy = true", "not a known action for deploy"),
        ("[deploy]\nallow_comands = []", "did you mean 'allow_commands'"),
        ('[slack]\nallow_paths = ["a"]', "'allow_paths' is not a known key of [slack]"),
        ('[deploy]\nallow_commands = "make deploy"', "must be a list"),
        ('[deploy]\nallow_commands = [" "]', "not empty"),
        ("[sandbox]\nports = [70000]", "from 1 to 65535"),
        ("[sandbox]\nport = [1]", "did you mean 'ports'"),
        ('[sandbox]\ndeploy = "ask"', "move its line above the first [table]"),
        ('sandbox = "off"', "must be a table"),
        ("deploy = " + "[" * 5000, "nested too deeply"),
    ],
    ids=range(13),
)
def test_a_bad_policy_is_refused_with_its_cause(text, cause):
    with pytest.raises(SetupError, match=r"policy\.toml") as refusal:
        parse_policy(text)
    assert cause in str(refusal.value)


def test_no_file_is_the_default_policy_which_denies_every_category(tmp_path):
    permissions = parse_policy(read_policy_text(tmp_path)).permissions
    assert {name: each.action for name, each in permissions.items()} == dict.fromkeys(
        CATEGORIES, "deny"
    )


def test_a_policy_saved_on_windows_reads_the_same(tmp_path):
    write_policy(tmp_path, b'\xef\xbb\xbf[deploy]\r\naction = "ask"\r\n')
    assert parse_policy(read_policy_text(tmp_path)).permissions["deploy"].action == "ask"


@pytest.mark.parametrize(
    ("content", "cause"), [("#".encode("utf-16"), "UTF-8"), (b"#" * 300_000, "256 KiB")], ids=[0, 1]
)
def test_a_file_that_cannot_be_a_policy_is_refused(tmp_path, content, cause):
    write_policy(tmp_path, content)
    with pytest.raises(SetupError, match=cause):
        read_policy_text(tmp_path)


def test_the_example_policy_does_what_its_comments_say():
    expected = {
        "gh pr create --fill": "ask",
        "git push origin agent/cart": "allow",
        "git push origin main": "deny",
        "make deploy-preview": "allow",
        "./bin/ship": "deny",
        "cat .env.test": "allow",
    }
    assert actions((TESTS.parent / "examples/policy.toml").read_text(), expected) == expected
