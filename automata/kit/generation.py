"""Bringing a folder of subagents in line with the families, around what people wrote."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from automata.kit.changes import Remove, Write
from automata.kit.families import Family
from automata.kit.prompts import definition
from toolkit.subagent_reports.definitions import declared_name, definitions, is_untouched


class Generation(Struct):
    """What `agents generate` will change, and what it will leave."""

    changes: list[Write | Remove] = []
    unchanged: list[Path] = []
    kept: list[Path] = []  # A person's files, each standing where a generated one would.


def plan_generation(families: Sequence[Family], folder: Path) -> Generation:
    present = definitions(folder)
    ours = {path for path, text in present.items() if _is_ours(path, text, folder)}
    theirs = {declared_name(text): path for path, text in present.items() if path not in ours}
    plan = Generation()
    for family in families:
        path, text = folder / f"{family.id}.md", definition(family)
        if path not in ours and (os.path.lexists(path) or family.id in theirs):
            plan.kept.append(theirs.get(family.id, path))
        elif present.get(path, "").replace("\r\n", "\n") == text:
            plan.unchanged.append(path)
        else:
            plan.changes.append(Write(path, text.encode()))
    wanted = {family.id for family in families}
    plan.changes += [Remove(path) for path in sorted(ours) if path.stem not in wanted]
    return plan


def _is_ours(path: Path, text: str, folder: Path) -> bool:
    """A file that was moved, copied or linked is a person's too."""
    in_place = path == folder / f"{declared_name(text)}.md" and not path.is_symlink()
    return in_place and is_untouched(text)
