"""Which values count as secrets, and what is made of text that holds them."""

import json
import os
import random

import pytest

from automata.log_redaction import scrubber
from toolkit.guard.judge import Guard
from toolkit.guard.policy import parse_policy
from toolkit.secrets.mask import Mask
from toolkit.secrets.project_mask import less_tracked, secrets_of
from toolkit.secrets.redaction import redact
from toolkit.secrets.values import in_secret_file

MADE_UP = "made-up-value-7"
KEY_LINE = "bWFkZSB1cCBhbmQgbm8ga2V5IGF0IGFsbA"
HEADER = "-----BEGIN " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"API_KEY={MADE_UP}", MADE_UP),
        (f"A=1\r\nexport DB_PWD = {MADE_UP}  # Rotated.\r\n", MADE_UP),
        ('PASSWORD="two words # and more"', "two words # and more"),
        (r'PASSWORD="a \"made up\" one"', 'a "made up" one'),
        ("WAREHOUSE=x7Kq92mPz4Lw81", "x7Kq92mPz4Lw81"),
        ("DATABASE_URL=postgres://app:made%40up-77@db/shop", "made@up-77"),
        (json.dumps({"web": {"id": "a", "clientSecret": MADE_UP}}), MADE_UP),
        (json.dumps({"private_key": f"{HEADER}\n{KEY_LINE}\n{KEY_LINE}A\n"}), KEY_LINE),
        (f"users:\n- user:\n    token: {MADE_UP}\n", MADE_UP),
        (f"{HEADER}\n{KEY_LINE}\n{KEY_LINE}A\n", KEY_LINE),
        (f"machine example.com login me password {MADE_UP}\n", MADE_UP),
        (f"db:5432:shop:app:{MADE_UP}\n", MADE_UP),
        (f"{KEY_LINE}==\n", f"{KEY_LINE}=="),
    ],
)
def test_a_secret_is_found_in_each_kind_of_file(text, secret):
    assert secret in in_secret_file("file", text)


def test_the_ordinary_settings_in_a_secret_file_are_no_secrets():
    lines = (
        "NODE_ENV=development APP_URL=http://localhost:3000 DB_NAME=shop_development "
        "REGION=eu-central-1 LLM=claude-3-5-sonnet-20241022 LOG=/var/log/shop.log PORT=12345678 "
        "SESSION_KEY=session_id TOKEN=${OTHER_TOKEN} PASSWORD=postgres PUBLIC_KEY=x7Kq92mPz4Lw81"
    )
    assert in_secret_file(".env", lines.replace(" ", "\n")) == {}


def test_any_text_can_be_searched_and_masking_it_leaves_no_secret():
    dice = random.Random(5)
    pieces = [MADE_UP, KEY_LINE, HEADER, "API_KEY", "password ", *"\"'\\\n=:#${} é"]
    for _ in range(1000):
        text = "".join(dice.choices(pieces, k=dice.randrange(12)))
        mask = Mask(in_secret_file(".env", text))
        hidden = mask.hide(text)
        assert mask.hide(hidden) == hidden


def test_the_policy_opens_and_closes_files_and_a_pipe_is_not_read(project):
    project.write({".env.test": "TOKEN=opened-value-1", "private/a.yml": "token: closed-value-2"})
    project.write({"a/b/c/prod.env": "TOKEN=deep-value-3", ".env.example": "TOKEN=sample-value-4"})
    os.mkfifo(project.root / "pipe.key")
    policy = parse_policy('[secret-read]\nallow_paths = [".env.test"]\ndeny_paths = ["private"]')
    found = secrets_of([project.root], project.env, policy)
    assert set(found) == {"closed-value-2", "deep-value-3"}
    assert secrets_of([project.root], project.env, parse_policy('secret-read = "allow"')) == {}


def test_a_value_in_a_tracked_file_is_neither_masked_nor_redacted(project):
    project.commit({"conftest.py": "TOKEN = 'fixture-token-12345'"})
    project.write({".env": f"A_TOKEN=fixture-token-12345\nB_TOKEN={MADE_UP}\n"})
    text = f"token=fixture-token-12345 {MADE_UP}"
    mask = less_tracked(
        secrets_of([project.root], project.env, parse_policy("")), project.root, "HEAD"
    )
    assert mask.hide(text) == "token=fixture-token-12345 [masked:B_TOKEN]"
    assert scrubber([project.root], "")(text) == "token=fixture-token-12345 [redacted]"


def test_redaction_leaves_a_mark_as_it_is():
    text = "postgres://app:[masked:DATABASE_URL]@db/shop, password=[masked:DB_PASSWORD_2]"
    assert redact(text) == text


@pytest.mark.parametrize(
    ("tool", "policy", "action"),
    [
        ("mcp__mail__send_email", "", "deny"),
        ("mcp__mail__send_email", 'mcp = "ask"', "ask"),
        ("mcp__mail__send_email", 'mcp.allow_commands = ["mcp__mail__*"]', "allow"),
        ("mcp__mail__send_email", 'github-write = "allow"', "deny"),
        ("mcp__github__create_issue", 'github-write = "allow"', "allow"),
        ("mcp__github__create_issue", 'github-write = "ask"', "ask"),
        ("mcp__github__create_issue", 'mcp = "allow"', "deny"),
    ],
)
def test_an_mcp_tool_that_nobody_vouches_for_is_left_to_the_policy(tool, policy, action):
    guard = Guard(parse_policy(policy), "/workspace", "/home/dev")
    assert guard.judge(tool, {}, "/workspace", vouched=False).action == action


def test_a_value_that_pytest_abbreviates_is_masked():
    value = KEY_LINE[:32]
    with pytest.raises(AssertionError) as failed:
        assert value == "other"
    shown = Mask({value: "KEY"}).hide(str(failed.value))
    assert (value[:12] in shown, "[masked:KEY]" in shown) == (False, True)


def test_secrets_are_found_by_name_in_the_settings_of_other_tools(project):
    project.write({"infra/terraform.tfvars": f'region = "eu-west-1"\ndb_password = "{MADE_UP}"'})
    project.write({"config/secrets.yml": "production:\n  api_token: made-up-value-8"})
    found = secrets_of([project.root], project.env, parse_policy(""))
    assert set(found) == {MADE_UP, "made-up-value-8"}
