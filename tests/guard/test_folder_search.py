import os

import pytest

from actors.runner.guard.judge import Guard
from actors.runner.guard.policy import parse_policy


@pytest.fixture
def rule_on(tmp_path):
    root = tmp_path / "repo"
    (root / "src").mkdir(parents=True)
    (root / ".env").write_text("API_KEY=dummy-1\nDATABASE_URL=postgres://db.example.com/shop\n")
    (root / ".env.example").write_text("ONLY_IN_THE_EXAMPLE=\n")
    (root / "prod.env").write_text("SIGNING_SALT=dummy-2\n")
    (root / "src/.env").mkdir()
    os.mkfifo(root / "src/pipe.key")

    def judge(command, policy=""):
        guard = Guard(parse_policy(policy), root, tmp_path / "home")
        return guard.judge("Bash", {"command": command}, str(root))

    return judge


@pytest.mark.parametrize(
    "command",
    [
        "grep -r KEY .",
        "grep -rn DATABASE_URL",
        "cd src && grep -Ri api_key .. | head",
        r"grep -r 'TOKEN\|KEY' .",
        r"grep -rE '^[A-Z]+_KEYS?=\w{3,}' .",
        "grep -rF -e none -e .example. .",
        "grep -rv none .",
        "grep -r '' .",
        "rg --hidden KEY",
        "rg -uu KEY .",
        "rg -g '*' KEY",
        "rg SALT",
    ],
)
def test_a_search_that_would_print_from_a_secret_file_is_told_what_to_exclude(command, rule_on):
    ruling = rule_on(command)
    assert ruling.category == "secret-read"
    assert "would print secrets unless it excludes /" in ruling.message


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn 'def main' .",
        "grep -r api_key .",
        "grep -r ONLY_IN_THE_EXAMPLE .",
        r"grep -rE 'os\.environ\[.API_KEY|=>|\[\]' .",
        "grep -r 'main()' .",
        "grep -r KEY src missing $elsewhere",
        "grep -rl KEY .",
        "grep -r KEY . | wc -l",
        "grep -r KEY . --exclude='.env*'",
        "grep -r KEY . --include='*.py'",
        "rg KEY",
        "rg -t py SALT",
        "rg --hidden -g '!.env' KEY",
        "ls | rg SALT",
        "docker exec web grep -r KEY .",
    ],
)
def test_a_search_that_would_print_no_secret_is_allowed(command, rule_on):
    assert rule_on(command).message == ""


def test_a_file_that_the_policy_opens_may_be_searched(rule_on):
    assert rule_on("grep -r KEY .", '[secret-read]\nallow_paths = [".env"]').action == "allow"
