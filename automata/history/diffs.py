"""The change between two checkpoints, as a patch for a person to read."""

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site


def patch_between(site: Site, before: str, after: str) -> str:
    """Left to itself, git spells any name that is not ASCII in octal."""
    asked = ("-c", "core.quotePath=false", "diff-tree", "-r", "--patch", "--find-renames")
    return open_root(site).run(*asked, before, after)
