"""Filling a checkout's submodules."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toolkit.checkouts.survey import Install
from toolkit.git.command import GitError
from toolkit.git.repository import Repository


def fill_from_owner(main: Repository, tree: Repository) -> None:
    """Fill submodules from the owner's copies, with no network or login. Safe to repeat."""
    for name, path in _listed(tree).items():
        if not (main.root / path / ".git").exists():
            continue
        owners = Repository.open(main.root / path)
        if (tree.root / path / ".git").exists():
            _follow_pin(tree, path)
        else:
            _clone(tree, name, path, owners)
        if (tree.root / path / ".git").exists():
            fill_from_owner(owners, Repository.open(tree.root / path))


def submodule_installs(tree: Repository) -> Iterator[Install]:
    """The installs for submodules that are still empty, or lack their commit."""
    if empty := [path for path in _listed(tree).values() if _is_empty(tree.root / path)]:
        yield Install(Path(), f"git submodule update --init --recursive -- {shlex.join(empty)}")


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(entry.name == ".git" for entry in folder.iterdir())


def _listed(tree: Repository) -> dict[str, str]:
    """Each submodule's path, by its name."""
    if not (tree.root / ".gitmodules").is_file():
        return {}
    asked = ("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    entries = (each.partition("\n") for each in tree.run(*asked, tolerate=128).split("\0")[:-1])
    return {
        key.removeprefix("submodule.").removesuffix(".path"): path
        for key, _, path in entries
        if _pin(tree, path)
    }


def _pin(tree: Repository, path: str) -> str:
    mode, _, rest = tree.run("ls-files", "--stage", "--", path, tolerate=128).partition(" ")
    return rest.partition(" ")[0] if mode == "160000" else ""


def _clone(tree: Repository, name: str, path: str, owners: Repository) -> None:
    source = str(owners.git_dir)
    settings = (f"submodule.{name}.url={source}", f"submodule.{name}.active=true")
    options = [word for each in (*settings, "protocol.file.allow=always") for word in ("-c", each)]
    with suppress(GitError):  # The owner may lack the commit. It is then fetched like any other.
        tree.run(*options, "submodule", "update", "--checkout", "--reference", source, "--", path)
    if (tree.root / path / ".git").exists():
        origin = owners.run("config", "remote.origin.url", tolerate=1)
        change = ("set-url", "origin", origin) if origin else ("remove", "origin")
        Repository.open(tree.root / path).run("remote", *change)


def _follow_pin(tree: Repository, path: str) -> None:
    """A merge that moves a submodule brings its files, and leaves its HEAD behind."""
    inner, pin = Repository.open(tree.root / path), _pin(tree, path)
    if inner.tip_of(pin) not in ("", inner.tip_of("HEAD")) and (
        inner.snapshot() == inner.tree_of(pin)
    ):
        inner.run("update-ref", "--no-deref", "HEAD", pin)
        inner.run("reset", "--quiet", "--mixed")
