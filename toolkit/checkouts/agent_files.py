"""Giving a worktree the agent's instructions and settings that no commit holds."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toolkit.checkouts.copied import copy_withheld
from toolkit.checkouts.survey import table
from toolkit.files import write_whole
from toolkit.git.repository import Repository

INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md")
SETTINGS = (".mcp.json", ".claude", ".codex", ".agents")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+\.(?:mdc?|txt|rst|json|ya?ml|toml))\b")


def add_agent_files(main: Repository, tree: Repository) -> None:
    listing = main.run("ls-files", "-z", "--others", "--directory").split("\0")[:-1]
    local = [path for entry in listing for path in _agent_files(main.root, Path(entry))]
    tracked = map(Path, main.run("ls-files", "-z").split("\0")[:-1])
    instructions = [path for path in (*local, *tracked) if path.name in INSTRUCTIONS]
    imported = _imported(main.root, instructions)
    # What the owner has committed is the commit's to give, even where this one lacks it.
    wanted = [*local, *(path for path in imported if not main.entry("HEAD", str(path)))]
    copy_withheld(main, tree, [str(path) for path in wanted])
    _bring_from_above(main.root, tree.root.parent)


def _agent_files(root: Path, path: Path) -> Iterator[Path]:
    """The agent's files at an untracked path. Claude Code's own worktrees are whole checkouts."""
    if path.name == ".claude" and (root / path).is_dir():
        for entry in (root / path).iterdir():
            yield from _agent_files(root, path / entry.name)
    elif path.parts[-2:] != (".claude", "worktrees") and (
        path.name in INSTRUCTIONS or any(part in SETTINGS for part in path.parts)
    ):
        yield path


def _imported(root: Path, instructions: list[Path]) -> list[Path]:
    """The files in the checkout that they take in with `@path`, and that those do."""
    found = list(instructions)
    for file in found:
        for name in _IMPORT.findall(_text(root / file)):
            path = Path(os.path.normpath(root / file.parent / name.replace("\\ ", " ")))
            inside = path.is_relative_to(root) and os.path.isfile(path)  # noqa: PTH113
            if inside and path.relative_to(root) not in found:
                found.append(path.relative_to(root))
    return found[len(instructions) :]


def _bring_from_above(owners: Path, worktrees: Path) -> None:
    """Claude Code reads the folders above a checkout. Above a worktree, one stands for them all."""
    texts: list[str] = []
    servers: dict[str, object] = {}
    for folder in reversed([each for each in owners.parents if not worktrees.is_relative_to(each)]):
        rules = sorted(folder.glob(".claude/rules/**/*.md"))
        files = (folder / "CLAUDE.md", folder / ".claude/CLAUDE.md", *rules)
        texts += filter(None, map(_text, (*files, folder / "CLAUDE.local.md")))
        with suppress(ValueError):
            servers |= table(json.loads(_text(folder / ".mcp.json")), "mcpServers")
    contents = {
        "CLAUDE.md": "\n\n".join(texts),
        ".mcp.json": json.dumps({"mcpServers": servers}) if servers else "",
    }
    for name, content in contents.items():
        if content:
            write_whole(worktrees / name, content.encode())
        else:
            (worktrees / name).unlink(missing_ok=True)


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""
