"""The files that differ between two trees, and each one's patch, as `git show` has them."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from toolkit.git.command import GitCommand

# Left to itself, git spells any name that is not ASCII in octal.
COMPARE = ("-c", "core.quotePath=false", "diff-tree", "-r", "--find-renames")
WITH_SUBMODULES = "--ignore-submodules=none"
Kind = Literal["", "file", "executable", "symlink", "submodule"]
KINDS: dict[str, Kind] = {
    "000000": "",
    "100755": "executable",
    "120000": "symlink",
    "160000": "submodule",
}


class FileDifference(Struct, frozen=True):
    status: str  # Git's letter: A, D, M, R (renamed) or T (of another type).
    path: str
    old_path: str
    kind: Kind  # Empty where it does not exist.
    old_kind: Kind
    added: int | None  # Lines. None for a binary file.
    removed: int | None


def differences(git: GitCommand, before: str, after: str) -> list[FileDifference]:
    listing = git.run(*COMPARE, WITH_SUBMODULES, "-z", "--raw", "--numstat", before, after)
    fields = iter(listing.split("\0")[:-1])
    entries, counts = [], []
    for field in fields:  # All the raw entries come first, then their counts in the same order.
        if field.startswith(":"):
            entries.append(_entry(field, fields))
            continue
        added, removed, path = field.split("\t", 2)
        counts.append((None, None) if added == "-" else (int(added), int(removed)))
        if not path:  # A rename's two names follow.
            next(fields), next(fields)
    return [FileDifference(*entry, *count) for entry, count in zip(entries, counts, strict=True)]


def _entry(header: str, fields: Iterator[str]) -> tuple[str, str, str, Kind, Kind]:
    old_mode, mode, _, _, status = header[1:].split()
    old_path = next(fields)
    path = next(fields) if status[0] == "R" else old_path
    return status[0], path, old_path, KINDS.get(mode, "file"), KINDS.get(old_mode, "file")


def whole_patch(git: GitCommand, before: str, after: str) -> str:
    return git.run(*COMPARE, WITH_SUBMODULES, "--patch", before, after)


def hunks(git: GitCommand, before: str, after: str, file: FileDifference) -> str:
    """One file's patch, without its header. A folder that took the file's name is left out."""
    only = (f"--diff-filter={file.status}", before, after, "--", file.old_path, file.path)
    patch = git.run(*COMPARE, WITH_SUBMODULES, "--patch", *only)
    sections = patch.split("\ndiff --git ")  # A change of type has two.
    return "\n".join("@@" + part.partition("\n@@")[2] for part in sections if "\n@@" in part)
