"""A project's commit hooks, set up in a throwaway checkout as a given commit has them."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toolkit.git.command import gitpython
from toolkit.git.repository import Repository

HookName = Literal["pre-commit", "commit-msg"]
NAMES: tuple[HookName, ...] = ("pre-commit", "commit-msg")
# What hook managers read to know what to run.
MANAGERS_FILES = re.compile(
    r"^(?:\.husky/|\.lefthook/|\.pre-commit-config\.ya?ml$|prek\.toml$|\.gitlint$|\.huskyrc"
    r"|\.overcommit\.yml$|\.?lefthook(?:-local)?\.\w+$|\.commitlintrc|commitlint\.config\.)"
    r"|(?:^|/)(?:\.lintstagedrc|lint-staged\.config\.)[^/]*$"
)
# A word where a program or a script stands.
RUN = re.compile(
    r"""(?mx)(?:^|[;&|])[ \t]*
    (?:(?:[-!.]|entry:|run:|if|then|do|exec|source|(?:ba|z)?sh|python3?|node|\w+=\S*)[ \t]+)*
    ["']?(?:\$\([^)]*\)["']?/|\$\{?\w+\}?["']?/)?  # As in "$(dirname "$0")/lint"
    ([\w./-]+)"""
)


@dataclass(frozen=True)
class Hooks:
    """The hooks that `git commit` would run in the owner's checkout."""

    main: Repository
    base: str  # The commit whose copies count, of those that are tracked.
    folder: Path

    @classmethod
    def of(cls, main: Repository, base: str) -> "Hooks":
        given = main.setting("core.hooksPath", "path")
        folder = main.root / given if given else main.common_dir / "hooks"
        return cls(main, base, Path(os.path.normpath(folder)))

    @property
    def _place(self) -> str:
        """Their folder within a checkout. Empty if it lies outside the project's files."""
        is_in_git = self.folder.is_relative_to(self.main.common_dir)
        if is_in_git or not self.folder.is_relative_to(self.main.root):
            return ""
        return self.folder.relative_to(self.main.root).as_posix()

    def names(self) -> list[HookName]:
        return [name for name in NAMES if self._is_run(name)]

    def _is_run(self, name: str) -> bool:
        path = os.path.normpath(f"{self._place}/{name}")
        if self._place and (listed := self.main.run("ls-tree", self.base, "--", path)):
            return not listed.startswith("100644")
        if self.folder.parts[-2:] == (".husky", "_"):  # It has a stub for every hook.
            script = os.path.normpath(f"{self._place}/../{name}")
            if self._place and not self.main.entry(self.base, script):
                return False
        return os.access(self.folder / name, os.X_OK)

    def as_in_base(self, tree: str) -> str:
        """The tree with the base's hooks, their settings and the scripts that they run."""
        listed = self.main.run("ls-tree", "-r", "-z", self.base).split("\0")[:-1]
        entries = {entry.split("\t", 1)[1]: entry for entry in listed}
        changed = self.main.top_changes(self.base, tree)
        found = {path for path in (*entries, *changed) if self._is_hooks(path)}
        pending = [*found]
        for name in NAMES:
            hook = (self.folder / name).resolve()
            linked = os.path.relpath(hook, self.main.root)
            text = hook.read_text(errors="replace") if hook.is_file() else ""
            pending += [linked] if linked in entries else _scripts(text, "")
        seen = set()
        while pending:
            if (path := pending.pop()) in entries and path not in seen:
                seen.add(path)
                text = (self.main.read_object(f"{self.base}:{path}") or b"").decode(
                    errors="replace"
                )
                if self._is_hooks(path) or re.match("#!.*sh\\b", text):
                    pending += _scripts(text, os.path.dirname(path))  # noqa: PTH120
        if not (restored := sorted((found | seen) & changed.keys())):
            return tree
        with self.main.scratch_index(tree) as index:
            lines = [entries.get(path) or f"0 {'0' * len(tree)}\t{path}" for path in restored]
            self.main.run("update-index", "-z", "--index-info", paths=lines, index=index)
            return self.main.run("write-tree", index=index)

    def _is_hooks(self, path: str) -> bool:
        beside = os.path.dirname(path) == self._place  # noqa: PTH120
        return bool(MANAGERS_FILES.search(path) or (self._place and beside))

    def install(self, checkout: Repository, head: str, branch: str) -> None:
        """Give the checkout a git folder of its own, with the hooks, and with `head` checked out.

        Hooks stage, stash and write objects. None of that reaches the owner's repository.
        """
        root, common = checkout.root, self.main.common_dir
        own = root / ".git"
        own.unlink()
        kind = self.main.run("rev-parse", "--show-object-format")
        gitpython().init("--quiet", "--template=", f"--object-format={kind}", root)
        (own / "objects/info/alternates").write_text(f"{common / 'objects'}\n")
        if (common / "shallow").exists():
            shutil.copy(common / "shallow", own)
        hooks = root / self._place if self._place else own / "hooks"
        is_shared = not self._place and not self.folder.is_relative_to(common)
        if not is_shared and self.folder.is_dir():
            self._copy_untracked(hooks, root)
        private = Repository(root, own)
        private.run("update-ref", f"refs/heads/{branch}", head)
        private.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        private.run("config", "include.path", str(common / "config"))
        with (own / "config").open("a") as config:  # After the owner's, so that these win.
            config.write("[core]\nbare = false\nfsmonitor = false\nsparseCheckout = false\n")
        if self.main.setting("core.hooksPath"):
            place = self.folder if is_shared else hooks.relative_to(root)
            private.run("config", "--add", "core.hooksPath", str(place))

    def _copy_untracked(self, hooks: Path, root: Path) -> None:
        if not hooks.resolve().is_relative_to(root.resolve()):
            return  # The work has put a link in the way.
        hooks.mkdir(parents=True, exist_ok=True)
        for source in self.folder.iterdir():
            target = hooks / source.name
            linked = os.path.relpath(source.resolve(), self.main.root)
            if os.path.lexists(target) or not source.exists() or source.suffix == ".sample":
                continue
            if source.is_symlink() and self.main.entry(self.base, linked):
                target.symlink_to(root / linked)
            elif source.is_dir():
                shutil.copytree(source, target, ignore_dangling_symlinks=True)
            else:
                shutil.copy(source, target)


def _scripts(text: str, folder: str) -> list[str]:
    """The paths that a script may run, from the root or from its own folder."""
    words = RUN.findall(text)
    return [os.path.normpath(Path(start, word)) for word in words for start in ("", folder)]
