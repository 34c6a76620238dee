"""The user's own folders, as an environment names them."""

from collections.abc import Mapping
from pathlib import Path


def home_in(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def config_folder(home: Path, environment: Mapping[str, str]) -> Path:
    return Path(environment.get("XDG_CONFIG_HOME") or home / ".config")


def gh_folder(home: Path, environment: Mapping[str, str]) -> Path:
    return Path(environment.get("GH_CONFIG_DIR") or config_folder(home, environment) / "gh")
