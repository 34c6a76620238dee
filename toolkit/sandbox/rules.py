"""What a confined command may do with each path. The rule for the longest path decides."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Literal

# "secret" shows the names of files, but nothing in them; "hidden" shows nothing.
# "git" is a git folder: it can be read, and no write to it lasts. Or it is a file of git's
# settings, which on Linux is shown without its logins.
Access = Literal["write", "read", "secret", "hidden", "git"]
Rules = Mapping[Path, Access]


def access_to(path: Path, rules: Rules) -> Access:
    return next((rules[each] for each in chain([path], path.parents) if each in rules), "read")


def in_order(rules: Rules) -> list[tuple[Path, Access]]:
    """Outer folders first, without the rules that change nothing."""
    needed: dict[Path, Access] = {}
    for path, access in sorted(rules.items()):
        if access != access_to(path, needed) or access == "git":
            needed[path] = access
    return list(needed.items())


def pinned(rules: Rules) -> list[Path]:
    """The writable folders above a protected path. Renaming one would free that path."""
    above = {up for path, access in in_order(rules) if access != "write" for up in path.parents}
    return sorted(folder for folder in above if access_to(folder, rules) == "write")
