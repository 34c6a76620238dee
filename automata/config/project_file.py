"""Sets keys in `.automata/config.toml`, and leaves the owner's comments and other keys alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from automata.config.user_file import read_toml
from toolkit.errors import SetupError

CONFIG = ".automata/config.toml"
HEADING = "# Automata's settings. A flag or an AUTOMATA_<NAME> variable overrides one.\n"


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
    import tomlkit

    document = tomlkit.parse(text)
    spellings = {setting_name(key): key for key in document}
    for name, value in values.items():
        document[spellings.get(name, name)] = "none" if value is None else value
    return document.as_string()
