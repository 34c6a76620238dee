"""Setting keys in `.automata/config.toml`, leaving the owner's comments and other keys alone."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from automata.config.user_file import read_toml
from toolkit.errors import SetupError

CONFIG = ".automata/config.toml"
HEADING = "# Automata's settings. A flag or an AUTOMATA_<NAME> variable overrides one.\n"
KEY = re.compile(r"""[ \t]*["']?([\w-]+)["']?[ \t]*=""")
COMMENT = re.compile(r"""[ \t]+#[^"'\n]*(?=\n$)""")


def setting_name(key: str) -> str:
    """A key may be spelt as its flag or its variable is."""
    return key.lower().replace("-", "_")


def set_keys(root: Path, values: Mapping[str, Any]) -> None:
    path = root / CONFIG
    read_toml(path)  # Its errors name the file and the cause.
    try:
        text = path.read_text("utf-8-sig") if path.exists() else HEADING
        content = with_keys(text, values).encode()
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    except (OSError, UnicodeEncodeError) as error:
        raise SetupError(f"{path} cannot be written: {error}") from error


def with_keys(text: str, values: Mapping[str, Any]) -> str:
    statements, unset = _statements(text), dict(values)
    for place, statement in enumerate(statements):
        found = KEY.match(statement)
        if found and (name := setting_name(found[1])) in values:
            comment = COMMENT.search(statement)
            statements[place] = _assignment(found[1], values[name], comment[0] if comment else "")
            unset.pop(name, None)
    return "".join([*statements, *(_assignment(name, value) for name, value in unset.items())])


def _statements(text: str) -> list[str]:
    """Lines, with those of a value that spans several joined."""
    statements, current = [], ""
    for line in text.removesuffix("\n").split("\n") if text else ():
        current += f"{line}\n"
        # Only a line that closes something can end a value that is open.
        if current == f"{line}\n" or any(end in line for end in ("]", "'''", '"""', "}")):
            try:
                tomllib.loads(current)
            except tomllib.TOMLDecodeError:
                continue
            statements.append(current)
            current = ""
    return statements


def _assignment(name: str, value: Any, comment: str = "") -> str:
    # JSON's numbers, lists and strings are TOML's too, but for the delete character.
    spelled = json.dumps("none" if value is None else value, ensure_ascii=False)
    return f"{name} = {spelled}{comment}\n".replace("\x7f", "\\u007f")
