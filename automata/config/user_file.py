"""Reading credentials and server addresses, from the environment or the user's own file alone."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs

from toolkit.errors import SetupError

FILE_BYTES_MAX = 1 << 20


def user_config_dir() -> Path:
    return platformdirs.user_config_path("automata")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > FILE_BYTES_MAX:
            raise SetupError(f"{path} is over 1 MB, which no configuration is.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError(f"{path} cannot be read: {error}") from error


def redis_url() -> str:
    return _own("redis_url")


def git_remote() -> str:
    return _own("git_remote")


def _own(name: str) -> str:
    given = os.environ.get(f"AUTOMATA_{name.upper()}")
    return given or str(read_toml(user_config_dir() / "config.toml").get(name, ""))
