"""The mask for a project: its secret values, less those that its tracked files contain."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from glob import iglob
from itertools import chain, islice
from pathlib import Path

from toolkit.guard.judge import Guard
from toolkit.guard.policy import Policy
from toolkit.secrets.files import listing_period, secrets_below, text_of
from toolkit.secrets.git_settings import git_logins
from toolkit.secrets.mask import Mask
from toolkit.secrets.tracked import tracked
from toolkit.secrets.values import in_secret_file, in_settings, in_variables
from toolkit.user_folders import home_in

LISTED_FILES_MAX = 200


def less_tracked(names: Mapping[str, str], root: Path, commit: str) -> Mask:
    public = tracked(root, commit, frozenset(names)) if commit else frozenset()
    return Mask({value: name for value, name in names.items() if value not in public})


def secrets_of(
    roots: Iterable[Path], environment: Mapping[str, str], policy: Policy
) -> dict[str, str]:
    """Value -> name."""
    permission = policy.permissions["secret-read"]
    home = home_in(environment)
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude", "settings.json")
    opened = permission.action == "allow"
    found = {} if opened else in_settings(text_of(claude)) | in_variables(environment)
    for root in roots:
        guard = Guard(policy, root, home)

        def may_read(path: Path, guard: Guard = guard) -> bool:
            return guard.judge("Read", {"file_path": str(path)}, str(path.parent)).action == "allow"

        for path in _listed(root, home, tuple(permission.paths.get("deny", ())), listing_period()):
            found |= in_secret_file(path.name, text_of(path))
        found |= secrets_below(root, may_read) | git_logins(root, environment)
    return found


@lru_cache(maxsize=64)
def _listed(root: Path, home: Path, patterns: tuple[str, ...], _period: int) -> list[Path]:
    """The files that the policy's `deny_paths` name."""
    places = (home / each[2:] if each.startswith("~/") else root / each for each in patterns)
    globs = (f"{place}{below}" for place in places for below in ("", "/**"))
    below = (iglob(each, recursive=True, include_hidden=True) for each in globs)  # noqa: PTH207
    return list(map(Path, islice(chain.from_iterable(below), LISTED_FILES_MAX)))
