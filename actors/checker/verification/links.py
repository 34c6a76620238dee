"""Ways in which a commit points at something that no other checkout of it would have."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from actors.checker.verification.borrowed import undeclared_imports
from actors.checker.verification.work import Work
from events.causes.problems import (
    LinkEscapes,
    LocalFileCopied,
    NestedRepository,
    OwnersPathUsed,
    Problem,
    SecretCopied,
    SubmoduleEdited,
    SubmoduleUnpushed,
    UndeclaredImport,
    WorktreePathUsed,
)
from toolkit.checkouts.copied import to_copy
from toolkit.secrets.files import in_file, text_of
from toolkit.secrets.tracked import tracked

GITLINK, SYMLINK = "160000", "120000"
COPY_CHARS_MIN = 16  # A shorter file may be equal to a copied one by chance.
COPIES_MAX = 1000
_SOURCE = re.compile(r".*\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|cc|cpp|h|cs|swift)|.*Makefile")


class TreeEntry(NamedTuple):
    mode: str
    object: str


def outside_references(work: Work, tree: str) -> list[Problem]:
    """The ways in which `tree` leans on this machine, which a clean checkout here cannot show."""
    entries = _new_entries(work, tree)
    return [
        *_dangling_gitlinks(work, tree, entries),
        *_escaping_symlinks(work, entries),
        *_paths_of_the_worktree(work, tree, entries),
        *_paths_of_the_owner(work, tree, entries),
        *_copies_of_local_files(work, entries),
        *(
            UndeclaredImport(path, package)
            for package, path in undeclared_imports(work, tree, entries)
        ),
    ]


def _new_entries(work: Work, tree: str) -> dict[str, TreeEntry]:
    asked = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--diff-filter=d")
    fields = work.repository.run(*asked, work.mission.delivery.onto, tree).split("\0")[:-1]
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {path: TreeEntry(about.split()[1], about.split()[3]) for about, path in pairs}


def _dangling_gitlinks(
    work: Work, tree: str, entries: Mapping[str, TreeEntry]
) -> Iterator[Problem]:
    repository = work.repository
    for path, (mode, commit) in entries.items():
        if mode != GITLINK:
            continue
        asked = ("config", "-z", "--blob", f"{tree}:.gitmodules", "--get-regexp", r"\.path$")
        inner = repository.working.submodules.get(path)
        if f"\n{path}\0" not in repository.run(*asked, tolerate=1):
            yield NestedRepository(path)
        elif path in repository.working.dirty_submodules:
            yield SubmoduleEdited(path)
        elif inner and not inner.git.run("for-each-ref", "--contains", commit, "refs/remotes"):
            yield SubmoduleUnpushed(path, commit)


def _escaping_symlinks(work: Work, entries: Mapping[str, TreeEntry]) -> Iterator[Problem]:
    """Links that lead out of the tree.

    One into the system, such as to /dev/null, means the same everywhere.
    """
    local = (work.site.root, work.site.state_dir, Path.home(), Path(tempfile.gettempdir()))
    for path, entry in entries.items():
        if entry.mode != SYMLINK:
            continue
        target = os.fsdecode(work.repository.read_object(entry.object) or b"")
        leads_to = Path(os.path.normpath(Path(path).parent / target))
        if leads_to.parts[:1] == ("..",) or (
            leads_to.is_absolute()
            and any(leads_to.resolve().is_relative_to(place.resolve()) for place in local)
        ):
            yield LinkEscapes(path, target)


def _paths_of_the_worktree(
    work: Work, tree: str, entries: Mapping[str, TreeEntry]
) -> Iterator[Problem]:
    """Files that hold the worktree's path. Prose is spared: it may quote a command's output."""
    root = os.fsencode(work.repository.root)
    for path, entry in entries.items():
        is_code = entry.mode not in (GITLINK, SYMLINK) and not path.endswith((".md", ".rst"))
        if is_code and root in (work.tree(tree).read(path) or b""):
            yield WorktreePathUsed(path)


def _paths_of_the_owner(
    work: Work, tree: str, entries: Mapping[str, TreeEntry]
) -> Iterator[Problem]:
    """Source that newly names the owner's checkout. A root such as /app may be a URL's path too."""
    root, onto = work.site.root, work.mission.delivery.onto
    named = re.compile(rb"(?<![\w.-])" + re.escape(os.fsencode(root)) + rb"(?![\w.-])")
    for path in filter(_SOURCE.fullmatch, entries) if root.parent.name else ():
        if named.search(work.tree(tree).read(path) or b"") and not named.search(
            work.tree(work.repository.tree_of(onto)).read(path) or b""
        ):
            yield OwnersPathUsed(path, str(root))


def _copies_of_local_files(work: Work, entries: Mapping[str, TreeEntry]) -> Iterator[Problem]:
    """New files that repeat one of the owner's uncommitted files, or a secret value in one."""
    repository, onto = work.repository, work.mission.delivery.onto
    withheld = sorted(repository.working.untracked.withheld.read(), key=len)[:COPIES_MAX]
    # A worktree that was not made under this setting has no note of these.
    listed = to_copy(work.site.root, work.mission.settings.copy_files)
    among = (path for path in entries if any(map(Path(path).is_relative_to, listed)))
    withheld += [path for path in among if not repository.entry(onto, path)]
    texts = {path: text_of(work.site.root / path) for path in withheld}
    copies = {text.strip(): path for path, text in texts.items() if len(text) >= COPY_CHARS_MIN}
    secrets = {value: path for path, text in texts.items() for value in in_file(path, text)}
    for path, entry in entries.items() if copies or secrets else ():
        text = (repository.read_object(entry.object) or b"").decode("utf-8-sig", "replace")
        quoted = frozenset(value for value in secrets if value in text)
        if original := copies.get(text.strip()):
            if entry.object not in repository.files(onto).values():
                yield LocalFileCopied(path, original)
        elif quoted and (private := quoted - tracked(work.site.root, onto, quoted)):
            original = secrets[min(private)]
            yield SecretCopied(path, original)
