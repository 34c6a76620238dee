"""Merging files that git stores encrypted. Git takes them for binary, and keeps one side."""

import tempfile
from pathlib import Path

from toolkit.git.repository import Repository

CONFLICTS_MAX = 127  # `git merge-file` exits with their number, or higher for an error.


def merge_encrypted(
    repository: Repository, ours: str, theirs: str, tree: str, conflicts: list[str]
) -> tuple[str, list[str]]:
    """The merged tree and its conflicts, once those of encrypted text are merged in the clear."""
    if not (encrypted := list(filter(repository.tree(tree).is_encrypted, conflicts))):
        return tree, conflicts
    base = repository.run("merge-base", ours, theirs, tolerate=1)
    sides = {"ours": ours, "base": base, "theirs": theirs}
    left = list(conflicts)
    with tempfile.TemporaryDirectory(prefix="automata-merge-") as scratch:
        index, files = Path(scratch, "index"), [Path(scratch, name) for name in sides]
        repository.run("read-tree", tree, index=index)
        for path in encrypted:
            first, old, second = (
                side and repository.tree(side).read(path) for side in sides.values()
            )
            if not first or not second or b"\0" in first + second + (old or b""):
                continue  # A deletion, or a binary file.
            for file, text in zip(files, (first, old or b"", second), strict=True):
                file.write_bytes(text)
            labels = [word for name in sides for word in ("-L", name)]
            repository.run("merge-file", *labels, *map(str, files), tolerate=CONFLICTS_MAX)
            blob = repository.run("hash-object", "-w", f"--path={path}", str(files[0]))
            mode = repository.run("ls-tree", tree, "--", path).partition(" ")[0]
            repository.run("update-index", "--cacheinfo", mode, blob, path, index=index)
            if b"\n>>>>>>> theirs" not in files[0].read_bytes():
                left.remove(path)
        return repository.run("write-tree", index=index), left
