"""What is no part of the work: by the project's ignore files, by the user's, and by our own."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from toolkit.git.store import Store
from toolkit.user_folders import config_folder

DOTENVS = """\
.env
.env.local
.env.*.local
.env.prod*
"""
CACHES = """\
__pycache__/
*.py[co]
.pytest_cache/
.mypy_cache/
.ruff_cache/
.hypothesis/
.coverage
.venv/
.automata-env/
*.egg-info/
.tox/
node_modules/
/target/debug/
.DS_Store
**/.automata/state/
**/.automata/run/
"""
NEVER_WORK = DOTENVS + CACHES  # Left out of snapshots, unless tracked.


def users_rules(store: Store) -> bytes:
    """The global ignore file."""
    config_home = config_folder(Path.home(), os.environ)
    named = store.run("config", "--path", "core.excludesFile", tolerate=1)
    file = Path(named) if named else config_home / "git" / "ignore"
    return file.read_bytes() if file.is_file() else b""


def ignored_by(store: Store, tree: str, paths: Collection[str]) -> list[str]:
    """The paths that are ignored under the tree's own `.gitignore` files."""
    with _rules_of(store, tree) as rules:
        return _ignored(rules, paths)


def stray_caches(store: Store, tree: str, paths: Collection[str]) -> set[str]:
    """The paths that are in the tree only because the project has no rule about such caches.

    One that the project un-ignores, or ignores and has all the same, is there on purpose.
    """
    if not paths:
        return set()
    with _rules_of(store, tree) as rules:
        ours = rules.root / ".git"  # The one name that no tree can hold.
        ours.write_text(CACHES)
        with_ours = _ignored(rules, paths, "-c", f"core.excludesFile={ours}")
        return set(with_ours) - set(_ignored(rules, with_ours)) if with_ours else set()


@contextmanager
def _rules_of(store: Store, tree: str) -> Iterator[Store]:
    """A working tree that holds nothing but the tree's `.gitignore` files."""
    with tempfile.TemporaryDirectory(prefix="automata-ignored-") as scratch:
        for path, name in store.files(tree).items():
            if f"/{path}".endswith("/.gitignore"):
                Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, path).write_bytes(store.pipe("cat-file", "blob", name))
        yield Store(Path(scratch), store.git_dir)


def _ignored(rules: Store, paths: Collection[str], *options: str) -> list[str]:
    asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    found = rules.run(*options, *asked, paths=(f"./{path}" for path in paths), tolerate=1)
    return [path.removeprefix("./") for path in found.split("\0")[:-1]]
