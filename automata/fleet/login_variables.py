"""The variables that an agent's own configuration names for its login, whatever they are called."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from events.settings import Settings
from toolkit.user_folders import home_in

# Claude Code's settings that hold a command which gives it credentials.
HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")
MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
# The tools that helpers commonly call, with the variables that those read by themselves.
TOOL_PREFIXES = {"vault": "VAULT_", "op": "OP_", "doppler": "DOPPLER_", "bws": "BWS_"}
OF_THE_SHELL = frozenset({"PWD", "OLDPWD", "SHLVL", "TERM", "TMPDIR", "_"})
SCRIPT_BYTES_MAX = 1 << 16


def login_variables(root: Path, settings: Settings, given: Mapping[str, str]) -> list[str]:
    """The variables that a credential helper, a Codex provider or an agent's command names."""
    home = home_in(given)
    fields = msgspec.structs.asdict(settings)
    commands = [value for name, value in fields.items() if name.endswith(("_cmd", "_args"))]
    commands += _helpers(root, Path(given.get("CLAUDE_CONFIG_DIR") or home / ".claude"))
    texts = [text for command in commands for text in _with_scripts(command, root, home)]
    texts += _provider_variables(Path(given.get("CODEX_HOME") or home / ".codex"))
    words = set(re.findall(r"\w+", "\n".join(texts))) - OF_THE_SHELL
    prefixes = tuple(prefix for tool, prefix in TOOL_PREFIXES.items() if tool in words)
    return [name for name in given if name in words or name.startswith(prefixes)]


def _helpers(root: Path, config_dir: Path) -> Iterator[str]:
    files = [config_dir / "settings.json", *sorted(root.glob(".claude/settings*.json"))]
    for path in (*files, *(folder / "managed-settings.json" for folder in MANAGED)):
        with suppress(OSError, ValueError):
            found = _table(json.loads(path.read_bytes()))
            yield from (str(found[key]) for key in HELPERS if key in found)


def _provider_variables(codex_home: Path) -> Iterator[str]:
    with suppress(OSError, ValueError):
        config = tomllib.loads((codex_home / "config.toml").read_text())
        for provider in map(_table, _table(config.get("model_providers")).values()):
            yield str(provider.get("env_key", ""))
            yield from map(str, _table(provider.get("env_http_headers")).values())


def _with_scripts(command: str, root: Path, home: Path) -> Iterator[str]:
    """The command, and the text of each script that it names."""
    yield command
    with suppress(ValueError):
        for word in shlex.split(command):
            path = root / re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/)", lambda _: str(home), word)
            with suppress(OSError, ValueError):
                if path.is_file() and path.stat().st_size <= SCRIPT_BYTES_MAX:
                    yield path.read_text()


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
