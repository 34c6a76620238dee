"""The permission matrix of `.automata/policy.toml`."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from os import PathLike

from toolkit.errors import SetupError

POLICY_FILE = ".automata/policy.toml"
POLICY_BYTES_MAX = 256 * 1024
ACTIONS = ("deny", "ask", "allow")  # Strictest first: where exceptions overlap, the first wins.

# Each category, with what an agent should do instead.
CATEGORIES = {
    "secret-read": (
        "Read .env.example or the code for the names, test that a value is set without printing "
        "it, and let the program load its own secrets."
    ),
    "git-push": "Commit locally and leave pushing to the owner.",
    "github-write": "Put the text in a file or in your report, for the owner to post.",
    "deploy": "Use a plan, a dry run or a local container, and leave the change to the owner.",
    "publish": "Build and check the package locally, and leave the upload to the owner.",
    "db-write": "Use a test database on localhost or a sqlite file, or write a migration file.",
    "slack": "Put the message in your report, for the owner to send.",
    "mcp": (
        "Go on without it. To allow it, the owner adds this first line to "
        f'{POLICY_FILE}: mcp.allow_commands = ["{{tool}}"]'
    ),
    "destructive-fs": (
        "Delete files in the workspace by name, use `git rm -r` for a tracked folder, and keep "
        "scratch work in a folder under /tmp."
    ),
    "destructive-git": "Keep the work: use `git stash`, `git revert` or a new branch, or edit it.",
    "outside-workspace": "Write inside the workspace or under /tmp.",
    "self-protection": "Leave Automata and its hooks alone, and tell the owner what you need.",
}
# The categories that take exceptions by path, and the kinds of access to which those apply.
PATH_ACCESSES = {
    "secret-read": ("read",),
    "destructive-fs": ("delete",),
    "outside-workspace": ("write", "delete"),
    "self-protection": ("write", "delete"),
}


class Permission:
    """One row of the matrix. `commands` and `paths` map an action to its exceptions."""

    def __init__(self, action: str = "deny") -> None:
        self.action = action
        self.commands: dict[str, list[str]] = {}
        self.paths: dict[str, list[str]] = {}


class Grants:
    """What the sandbox lets through beyond its defaults."""

    def __init__(self) -> None:
        self.read: list[str] = []
        self.write: list[str] = []
        self.domains: list[str] | None = None  # None opens every domain.
        self.ports: list[int] = []
        self.sockets: list[str] = []
        self.unsandboxed: list[str] = []


class Policy:
    def __init__(self) -> None:
        self.permissions = {category: Permission() for category in CATEGORIES}
        self.sandbox = Grants()


def read_policy_text(root: str | PathLike[str]) -> str:
    path = posixpath.join(root, POLICY_FILE)
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            content = file.read(POLICY_BYTES_MAX + 1)
        if len(content) > POLICY_BYTES_MAX:
            raise _invalid(f"it is larger than {POLICY_BYTES_MAX // 1024} KiB")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise _invalid("it is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise _invalid(f"it cannot be read ({error.strerror})") from error


def parse_policy(text: str) -> Policy:
    return policy_from(parse_document(text))


def parse_document(text: str) -> dict[str, object]:
    if not text:
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _invalid(f"it is not valid TOML: {error}") from error
    except RecursionError as error:
        raise _invalid("its values are nested too deeply") from error


def policy_from(document: dict[str, object]) -> Policy:
    policy = Policy()
    for name, value in document.items():
        _require_known(name, [*CATEGORIES, "sandbox"], "category")
        if name == "sandbox":
            policy.sandbox = _grants(value)
        else:
            policy.permissions[name] = _permission(name, value)
    return policy


def _permission(category: str, value: object) -> Permission:
    table = value if isinstance(value, dict) else {"action": value}
    kinds = ("commands", "paths") if category in PATH_ACCESSES else ("commands",)
    keys = ["action", *(f"{action}_{kind}" for kind in kinds for action in ACTIONS)]
    permission = Permission()
    for key, entry in table.items():
        _require_key(key, keys, category)
        if key == "action":
            _require_known(str(entry), ACTIONS, f"action for {category}")
            permission.action = str(entry)
        else:
            action, _, kind = key.partition("_")
            exceptions = permission.commands if kind == "commands" else permission.paths
            exceptions[action] = _strings(f"{category}.{key}", entry)
    return permission


def _grants(table: object) -> Grants:
    if not isinstance(table, dict):
        raise _invalid("sandbox must be a table: write [sandbox] with the grants below it")
    grants = Grants()
    for key, entry in table.items():
        _require_key(key, vars(grants), "sandbox")
        setattr(grants, key, _ports(entry) if key == "ports" else _strings(f"sandbox.{key}", entry))
    return grants


def _strings(key: str, value: object) -> list[str]:
    if isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value):
        return [item.strip() for item in value]
    raise _invalid(f'{key} must be a list of strings that are not empty, such as ["a", "b"]')


def _ports(value: object) -> list[int]:
    if isinstance(value, list) and all(type(port) is int and 0 < port < 65536 for port in value):
        return value
    raise _invalid("sandbox.ports must be a list of numbers from 1 to 65535, such as [5432]")


def _require_key(key: str, known: Collection[str], table: str) -> None:
    if key in CATEGORIES:  # In TOML, a line belongs to the last table above it.
        raise _invalid(f"{key} stands inside [{table}]; move its line above the first [table]")
    _require_known(key, known, f"key of [{table}]")


def _require_known(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        from difflib import get_close_matches

        close = get_close_matches(name.lower(), list(known), n=1, cutoff=0.75)
        hint = f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"
        raise _invalid(f"{name!r} is not a known {kind}; {hint}")


def _invalid(cause: str) -> SetupError:
    return SetupError(f"{POLICY_FILE}: {cause}")
