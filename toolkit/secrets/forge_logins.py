"""The user's logins to GitHub and other forges, with which only Automata itself may push."""

import re
from collections.abc import Mapping
from pathlib import Path

from toolkit.secrets.environment import GITHUB_NAMES
from toolkit.secrets.redaction import is_distinctive
from toolkit.user_folders import config_folder, gh_folder

NO_LOGIN = "/nonexistent/gh"
TOKEN = re.compile(r"\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,})")
# Programs that git asks for a password, and an editor's way to them.
ASKERS = ("GIT_ASKPASS", "SSH_ASKPASS", "VSCODE_GIT_")


def login_folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
    """Where gh and git's helpers keep logins, wherever the user's variables have put that."""
    config = config_folder(home, environment)
    cache = Path(environment.get("XDG_CACHE_HOME") or home / ".cache")
    gh = gh_folder(home, environment)
    helpers = (config / "git/credentials", cache / "git/credential", home / ".git-credential-cache")
    return [path for path in (gh, *helpers) if path.is_absolute()]


def login_files(home: Path, environment: Mapping[str, str]) -> list[Path]:
    places = (*login_folders(home, environment), home / ".git-credentials", home / ".netrc")
    files = (path / "hosts.yml" if path.is_dir() else path for path in places)
    return [path for path in files if path.is_file()]


def logged_out(environment: Mapping[str, str]) -> dict[str, str]:
    """Without a GitHub token under any name, and with gh and git finding no login."""
    tokens = list(filter(is_distinctive, (environment.get(name, "") for name in GITHUB_NAMES)))

    def holds_token(text: str) -> bool:
        return bool(TOKEN.search(text)) or any(token in text for token in tokens)

    kept = {name: value for name, value in environment.items() if not name.startswith(ASKERS)}
    count = int(given) if (given := kept.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    for number in range(count + 1):
        key, value = f"GIT_CONFIG_KEY_{number}", f"GIT_CONFIG_VALUE_{number}"
        setting = f"{kept.get(key)}={kept.get(value)}"
        if number == count or holds_token(setting) or ".extraheader=" in setting.lower():
            kept[key], kept[value] = "credential.helper", ""  # Empties the list of helpers.
    return {name: value for name, value in kept.items() if not holds_token(value)} | {
        "GH_CONFIG_DIR": NO_LOGIN,
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_COUNT": str(count + 1),
    }
