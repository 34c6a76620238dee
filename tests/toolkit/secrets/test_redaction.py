import json
import random

import pytest

from toolkit.secrets.redaction import redact, secret_values

BODY = "a1B2c3D4e5" * 4
JWT = ".".join(["ey" + "JhbGciOiJIUzI1NiJ9", "ey" + "JzdWIiOiIxIn0", BODY])
TOKENS = [
    "gh" + f"p_{BODY}",
    "github" + f"_pat_{BODY}",
    "gl" + f"pat-{BODY}",
    "xo" + f"xb-1234-5678-{BODY}",
    "xa" + f"pp-1-{BODY}",
    "sk" + f"-ant-api03-{BODY}",
    "sk" + f"_live_{BODY}",
    "AK" + "IA" + "A1B2C3D4" * 2,
    "AI" + f"za{BODY[:35]}",
    JWT,
]
IN_CONTEXT = [
    "postgres://app:{}@db.example.com/shop",
    "redis://:{}@localhost:6379",
    "curl -H 'Authorization: Bearer {}' example.com",
    '{{"Authorization": "Basic {}"}}',
    "export STRIPE_SECRET_KEY={}",
    'password: "{}"',
    "{{'apiKey': '{}', 'n': 1}}",
    "login --token {} --verbose",
    "https://example.com/feed?access_token={}&page=2",
    "https://hooks.example.com/services/T01/B02/{}",
]
ORDINARY = [
    "assert token == expected",
    "E       assert 'abc12345' == token",
    "token = make_token(user_id=12345678)",
    "password = request.form['password']",
    "self.secret = settings.jwt_secret_v2",
    "token: Optional[str] = None",
    "password: PasswordField",
    "tests/test_auth.py::test_token_expires_after_3600s PASSED",
    "tests/test_token.py:120: AssertionError",
    "SyntaxError: Unexpected token: identifier",
    '{"input_tokens": 123456789, "token": 12345678.5e10, "key": "order-2024-001"}',
    "API_KEY=$API_KEY TOKEN=${GH_TOKEN} SECRET_KEY=changeme",
    "Authorization: Bearer $TOKEN",
    "Authorization: required",
    "postgres://app:${PASSWORD}@db/shop and http://localhost:3000/@scope/name",
    "commit 9018e1143581e758367ab4a7ee92bd7f5d76e1ed",
    "task-ant-colony-optimisation-benchmark",
    'if line.startswith("-----BEGIN PRIVATE' + ' KEY-----"):\n    return True',
    "--- PASS: TestBase64Roundtrip (0.00s)",
    "PASS: tests/base64.sh",
    "E   assert {'token': 'abc12345'} == {'token': 'abc12346'}",
    "npm test -- --auth tests/e2e/login2.spec.ts --token tests/test_v2.py",
    "DATABASE_URL=postgres://postgres:postgres@localhost/test pytest",
    "http://localhost:3000?email=a@example.com",
    '{"next-auth": "5.0.0-beta.4", "jsonwebtoken": "^9.0.2-rc1", "auth-token": "workspace:^1.2"}',
    "auth: 15.234ms, token: 2024-01-01T10:00:00Z, compass=north-east-45deg",
    "private_key: ed25519.Ed25519PrivateKey",
    "secret: my-app/tls-v2",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_well_known_token_is_removed_wherever_it_stands(token):
    assert redact(f"İ got {token}, retrying") == "İ got [redacted], retrying"
    assert json.loads(redact(json.dumps(f"a\n{token}\n"))) == "a\n[redacted]\n"


@pytest.mark.parametrize("template", IN_CONTEXT)
def test_a_value_that_its_context_marks_as_secret_is_removed(template):
    text, expected = template.format(BODY), template.format("[redacted]")
    assert redact(f"İ {text}") == f"İ {expected}"
    assert json.loads(redact(json.dumps([text]))) == [expected]


@pytest.mark.parametrize("ending", ["\nAb==\n-----END RSA PRIVATE KEY-----", ""])
def test_a_private_key_is_removed_even_when_cut_short(ending):
    header = "-----BEGIN RSA " + "PRIVATE KEY-----"
    key = f"{header}\n{BODY}\n{BODY}{ending}"
    expected = f"{header}[redacted]{ending.removeprefix(chr(10) + 'Ab==')}"
    assert redact(key) == expected
    assert json.loads(redact(json.dumps(key))) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_output_are_left_alone(text):
    assert redact(text) == text


def test_a_known_value_is_removed_as_written_in_json_and_in_a_url():
    value = 'open "sésame" now'
    assert redact(f"a {value} b", [value]) == "a [redacted] b"
    assert redact(json.dumps(value), [value]) == '"[redacted]"'
    assert redact("?q=open%20%22s%C3%A9same%22%20now", [value]) == "?q=[redacted]"
    assert redact("a test", ["", "test"]) == "a test"


def test_a_json_line_stays_valid_json():
    dice = random.Random(3)
    pieces = [*TOKENS, BODY, "token", "password", "Authorization", "Bearer ", "://", "n0t-public"]
    pieces += [*"\"'\\\n\t:=@ ,{}é", "0t-public"]

    def text():
        return "".join(dice.choices(pieces, k=dice.randrange(8)))

    for _ in range(3000):
        line = json.dumps({text(): text(), "token": dice.choice([text(), 1e100, None, [text()]])})
        assert "token" in json.loads(redact(line, ["n0t-public"]))


def test_secret_values_are_those_of_secret_names_and_the_passwords_in_urls():
    environment = {
        "SLACK_BOT_TOKEN": BODY,
        "REDIS_URL": "redis://:p%40ssw0rd9@cache.example.com",
        "PGPASSWORD": "postgres",
        "MAX_THINKING_TOKENS": "100000000",
        "GOOGLE_APPLICATION_CREDENTIALS": "/home/dev/account.json",
        "SSH_AUTH_SOCK": "/tmp/agent.1234",
        "PWD": "/home/dev/project",
    }
    assert secret_values(environment) == [BODY, "p%40ssw0rd9", "p@ssw0rd9"]


def test_a_random_value_is_secret_wherever_the_secret_word_stands_in_its_name():
    settings = {
        "AUTH_TOKEN_URL": "https://login.example.com/0123456789abcdef0123",
        "KEY_ALGORITHM": "ecdsa-sha2-nistp256",
        "SSH_KEY_NAME": "deploy-key-2024-01",
        "PASSWORD_HASHER": "hashers.PBKDF2PasswordHasher",
        "GIT_COMMIT": "9018e1143581e758367ab4a7ee92bd7f5d76e1ed",
    }
    assert secret_values(settings) == []
    for name in ("API_KEY_PROD", "SECRET_SALT", "GITHUB_TOKEN_2"):
        assert secret_values({name: BODY}) == [BODY]
