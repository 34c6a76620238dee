"""Logins in git's own settings: in an address, or in a header as a CI checkout leaves it."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from toolkit.secrets.files import text_of
from toolkit.secrets.redaction import is_distinctive
from toolkit.user_folders import config_folder, home_in

GRANTED_AS = ".git/config"  # Leave to read this shows a command the logins of every such file.
TOKEN_CHARS_MIN = 20  # A user's name counts as a login only if it is as long as a token.
_LOGIN = rf'(?<=://)(?:[^\s/@:"]*:[^\s/"]*|[^\s/@:"]{{{TOKEN_CHARS_MIN},}})(?=@)'
IN_ADDRESS = re.compile(f"({_LOGIN})@")
IN_HEADER = re.compile(
    r'(?im)^[ \t]*extraheader[ \t]*=.*(?:auth|token|cookie).*[ :]([^\s"]+)"?\s*?$'
)
# For JavaScript, with no flags: group 1 is an address's login, or the whole value of any header.
_ANY_CASE = "".join(f"[{letter}{letter.upper()}]" for letter in "extraheader")
LOGINS_IN_JAVASCRIPT = rf"({_LOGIN}|(?<={_ANY_CASE}[ \t]*=).+)"
INCLUDED = re.compile(r'(?im)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)')
FILES_MAX = 100


def files_with_logins(root: Path, environment: Mapping[str, str]) -> list[Path]:
    """Of a checkout's settings, its submodules' and the user's, with those that they include.

    They are read directly, since a mask is made too often to ask git.
    """
    home = home_in(environment)
    config = config_folder(home, environment)
    own = root / text_of(root / ".git").removeprefix("gitdir:").strip()
    own = root / ".git" if own == root else own
    common = own / text_of(own / "commondir").strip()
    files = [common / "config", own / "config.worktree", *common.glob("modules/*/config")]
    files += [Path(environment.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig")]
    files += [config / "git/config"]
    found = []
    for file in files:
        text = text_of(file)
        found += [file.resolve()] if logins_in(text) else []
        for name in INCLUDED.findall(text) if len(files) < FILES_MAX else ():
            files.append(home / name[2:] if name.startswith("~/") else file.parent / name.strip())
    return list(dict.fromkeys(found))


def git_logins(root: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Value -> name."""
    files = files_with_logins(root, environment)
    return {value: "git-login" for file in files for value in logins_in(text_of(file))}


def logins_in(text: str) -> list[str]:
    """Each as it is written, and decoded."""
    written = [part for login in IN_ADDRESS.findall(text) for part in _secret_parts(login)]
    values = [*written, *map(unquote, written)]
    for value in IN_HEADER.findall(text):
        values.append(value)
        with suppress(ValueError):
            values += _secret_parts(base64.b64decode(value, validate=True).decode())
    return list(filter(is_distinctive, values))


def _secret_parts(login: str) -> list[str]:
    """Of `NAME:PASSWORD`. A token may stand for the name, with any password or none."""
    name, _, password = login.partition(":")
    return [name, password] if len(name) >= TOKEN_CHARS_MIN else [password]


def without_git_logins(text: str) -> str:
    return IN_HEADER.sub("", IN_ADDRESS.sub("", text))
