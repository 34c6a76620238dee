"""The secret values in the text of a settings or key file, each with a name to call it by."""

import re
from collections.abc import Iterator, Mapping

from toolkit.secrets.redaction import (
    KNOWN_LENGTH_MIN,
    is_distinctive,
    secret_values,
    shaped_secrets,
)

# Of dotenv, JSON, TOML, YAML and INI alike.
ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)["']?[ \t]*[:=](?!//)[ \t]*"""
    r"""(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s{\[].*))""",
    re.ASCII,
)
COMMENT = re.compile(r"\s#.*")
LINE_END = re.compile(r"\r?\n|\\n")
ESCAPE = re.compile(r"""\\(["\\/$])""")
KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}")
LOGIN_LINE = re.compile(r"\bpassword[ \t]+([^\s:=]\S*)|^(?:[^\s:=]+:){4}(\S+)$", re.MULTILINE)
# In a file of secrets these names hold one too. In the environment, PWD would be among them.
FURTHER_NAMES = re.compile(r"(?:^|_)(?:PWD?|SALT|PEPPER|AUTH|DSN|SECRETS|KEYS|TOKENS)$")
NAMES_A_THING = re.compile(r"PUBLIC|PUBLISHABLE|_(?:ID|NAME|HOST|BUCKET|MODEL|SHA|COMMIT|VERSION)$")
RANDOM = re.compile(r"(?=.*(?:[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d+[A-Za-z]))[^\s:./][^\s:]{11,}")


def in_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Value -> name."""
    return {
        line: _plain(name)
        for name, value in variables.items()
        for secret in secret_values({name: value})
        for line in _lines(secret)
    }


def in_settings(text: str) -> dict[str, str]:
    """The secret values in a settings file.

    For a file that holds other things too, where only a name or a shape tells a secret.
    """
    found = dict.fromkeys((line for s in shaped_secrets(text) for line in _lines(s)), "secret")
    for name, value in _assignments(text):
        found |= in_variables({name: value})
    return found


def in_secret_file(file_name: str, text: str) -> dict[str, str]:
    """Here a value is also secret if it merely looks random, or is all that the file holds."""
    loose = ["".join(groups) for groups in LOGIN_LINE.findall(text)]  # .netrc and .pgpass
    if "PRIVATE KEY" in text or "PuTTY" in text:
        loose += filter(KEY_LINE.fullmatch, LINE_END.split(text))
    if len(text.split()) == 1 and not ASSIGNMENT.search(text.strip().rstrip("=")):
        loose.append(text.strip())
    found = dict.fromkeys(filter(is_distinctive, loose), _plain(file_name))
    for name, value in _assignments(text):
        if FURTHER_NAMES.search(name) or (
            RANDOM.fullmatch(value) and not NAMES_A_THING.search(name)
        ):
            found |= dict.fromkeys(in_variables({"SECRET": value}), _plain(name))
    named = in_settings(text)
    return named | found | {value: name for value, name in named.items() if name != "secret"}


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    """Each name in capitals, with its value both as it is written and as a program gets it."""
    for found in ASSIGNMENT.finditer(text):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", found["name"]).upper()
        value = found["double"] or found["single"] or COMMENT.sub("", found["bare"] or "").strip()
        if not re.fullmatch(r"\$\{.*\}|\$\(.*\)|\$[A-Z_]+", value):  # Another variable's value.
            yield name, value
            if found["double"] and ESCAPE.search(value):
                yield name, ESCAPE.sub(r"\1", value)
            if "#" in (found["bare"] or ""):  # Some loaders begin a comment there.
                yield name, value.partition("#")[0]


def _lines(value: str) -> list[str]:
    """A search prints single lines of a key, and a tool may put a number before each."""
    lines = (line.strip() for line in LINE_END.split(value))
    return [line for line in lines if len(line) >= KNOWN_LENGTH_MIN and line[:5] != "-----"]


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:60]
