"""What a command in one checkout may do with each part of the machine."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from events.settings import Settings
from projections.rules.roles import agent_commands
from toolkit.sandbox import places
from toolkit.sandbox.home import AGENT_SETTINGS, CREDENTIALS, REGISTRY_SETTINGS, START_UP
from toolkit.sandbox.installation import installed
from toolkit.sandbox.learned import PROCESSES, Grant
from toolkit.sandbox.rules import Access, access_to
from toolkit.sandbox.stand_ins import COPIED_FROM_GIT, files_in
from toolkit.secrets.forge_logins import login_folders
from toolkit.secrets.git_settings import GRANTED_AS, files_with_logins

# The agent's next session takes hooks and servers from these, and runs them outside its sandbox.
AGENT_FILES = (".claude", ".codex", ".mcp.json")
GIT_DATA = ("objects", "lfs")  # Git runs nothing from these.
GIT_LOGINS = Grant("read", GRANTED_AS)


@dataclass(frozen=True)
class Layout:
    """The places that matter to the sandbox of one checkout."""

    tree: Path
    project: Path  # The owner's checkout.
    git_folders: tuple[Path, ...]  # The repository's, then any that the checkout has of its own.
    home: Path
    private: tuple[Path, ...]  # Automata's state, configuration and server.
    settings: Settings
    environment: Mapping[str, str]

    def secrets(self) -> list[Path]:
        entries = dict.fromkeys((*CREDENTIALS, *REGISTRY_SETTINGS, *AGENT_SETTINGS))
        logins = login_folders(self.home, self.environment)
        found = _existing(dict.fromkeys((*places.credentials(self.home, entries), *logins)))
        linked = _existing(file for path in found for file in files_in(path) if file.is_symlink())
        return found + linked

    def sockets(self) -> list[Path]:
        return _existing(places.powerful_sockets(self.environment))

    def widest(self) -> frozenset[Grant]:
        """Everything that can be granted."""
        git_data = [self.git_folders[0] / "objects"] if self.git_folders else []
        agents = [self.tree / name for name in AGENT_FILES]
        written = _existing([Path("/"), self.home, self.project, *git_data, *agents])
        return frozenset(
            [Grant("write", self.named(path)) for path in written if path != self.tree]
            + [Grant("read", self.named(path)) for path in self.secrets()]
            + [Grant("sockets", self.named(path)) for path in self.sockets()]
            + [GIT_LOGINS] * bool(self._git_logins())
            + [PROCESSES]
        )

    def named(self, path: Path) -> str:
        """A path as a policy would name it, so that a grant holds in every checkout."""
        if path.is_relative_to(self.tree) and not self._in_git(path):
            return str(path.relative_to(self.tree))
        return str("~" / path.relative_to(self.home) if path.is_relative_to(self.home) else path)

    def path_of(self, grant: Grant) -> Path:
        return places.named_paths([grant.path], self.home, self.tree)[0].resolve()

    def rules(self, grants: Collection[Grant], *, submodules: bool = False) -> dict[Path, Access]:
        """The defaults, then the grants, then what is never granted."""
        rules: dict[Path, Access] = {}

        def add(access: Access, paths: Iterable[Path]) -> None:
            rules.update(dict.fromkeys(_existing(paths), access))

        add("read", [self.home, self.project])  # Either may lie in a temporary folder.
        usual = _existing(
            [*self._temporary(), *places.caches(self.home, self.environment), self.tree]
        )
        add("write", usual)
        add("read", [self.tree / name for name in AGENT_FILES])
        add("secret", self.secrets())
        add("hidden", self.sockets())
        allowed = [(g, self.path_of(g)) for g in sorted(grants) if self.can_grant(self.path_of(g))]
        for grant, path in allowed:  # "create" comes first, and "write" last.
            if grant.kind == "create" and path.is_dir():
                add("read", [p for p in path.iterdir() if not p.is_symlink() and p not in rules])
                add("write", [path])
            elif grant.kind == "write":
                add("write", [path])
            elif grant.kind in ("read", "sockets") and access_to(path, rules) != "write":
                within = [each for each in rules if each.is_relative_to(path)]
                add("read", [path, *(each for each in within if rules[each] != "write")])
        granted = [
            path for path, access in rules.items() if access == "write" and path not in usual
        ]
        frozen = installed(
            agent_commands(self.settings), self.environment, self.home, self.tree, usual, granted
        )
        frozen += _existing([self.tree / ".automata", self.project / ".automata"])
        frozen += _existing(self.home / entry for entry in START_UP)
        frozen += [path for path in granted if any(map(path.is_relative_to, frozen))]
        add("read", [path for path in frozen if access_to(path, rules) == "write"])
        add("hidden", self.private)
        # The owner's own install may need them. Only Automata may push a pull request's branch.
        if not (submodules or (GIT_LOGINS in grants and self.settings.deliver != "pr")):
            add("git", [p for p in self._git_logins() if access_to(p, rules) in ("read", "write")])
        return rules | self._git_rules(rules, submodules=submodules)

    def can_grant(self, path: Path) -> bool:
        if self._in_git(path):
            return any(path.is_relative_to(self.git_folders[0] / name) for name in GIT_DATA)
        return path.is_relative_to(self.tree) or not any(map(path.is_relative_to, self.private))

    def _git_logins(self) -> list[Path]:
        return files_with_logins(self.project, self.environment)

    def _in_git(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.git_folders))

    def _temporary(self) -> list[Path]:
        named = map(self.environment.get, ("TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"))
        usual = ("/tmp", "/private/var/folders", tempfile.gettempdir())
        return [Path(each) for each in (*usual, *named) if each and each.startswith("/")]

    def _git_rules(self, others: Mapping[Path, Access], *, submodules: bool) -> dict[Path, Access]:
        """Hooks, settings, `commondir`, attributes and refs can each have git run other code."""
        rules: dict[Path, Access] = {}
        if (self.tree / ".git").is_file():
            rules[self.tree / ".git"] = "read"
        for folder in self.git_folders:
            if submodules and folder == self.git_folders[-1]:
                (folder / "modules").mkdir(exist_ok=True)
            rules[folder] = "git"
            for entry in _existing(folder.iterdir()):
                if entry.is_dir() and entry.name not in (*COPIED_FROM_GIT, "logs", "worktrees"):
                    own = submodules and entry == self.git_folders[-1] / "modules"
                    rules[entry] = (
                        "write" if own or entry.name == "lfs" else others.get(entry, "read")
                    )
        return rules


def _existing(paths: Iterable[Path]) -> list[Path]:
    """Those that exist, by their real paths, which are all that a sandbox goes by."""
    return [path.resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110 - never raises
