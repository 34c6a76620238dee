"""Imports that only the owner's environment satisfies, since no manifest leads to their package."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import Distribution, distributions

from toolkit.checkouts.python.interpreters import normalized

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


def required_imports(source: bytes) -> set[str]:
    """The top-level modules that it imports, less those under a `try` or an `if`."""
    found = set()
    with suppress(SyntaxError, ValueError, RecursionError):
        waiting: list[ast.AST] = [ast.parse(source)]
        for node in waiting:  # It grows as it is walked.
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found.add(node.module.partition(".")[0])
            elif not isinstance(node, ast.Try | ast.If | ast.expr):
                waiting += ast.iter_child_nodes(node)
    return found


def undeclared(modules: Iterable[str], sites: Sequence[str], manifests: str) -> dict[str, str]:
    """Each module that lies in `sites` and that `manifests` do not lead to, with its package.

    Any mention of a package counts, and so does every extra of one, since a wrong accusation
    would stop honest work.
    """
    installed = {normalized(each.name): each for each in distributions(path=[*sites]) if each.name}
    declared = [name for name in map(normalized, _NAME.findall(manifests)) if name in installed]
    for name in declared:  # It grows as it is walked.
        needs = (_NAME.match(need) for need in installed[name].requires or ())
        declared += {normalized(n[0]) for n in needs if n} & installed.keys() - {*declared}
    providers = defaultdict(set)
    for name, package in installed.items():
        for module in _modules_of(package):
            providers[module].add(name)
    return {
        module: min(providers[module])
        for module in modules
        if providers[module] and providers[module].isdisjoint(declared)
    }


def _modules_of(package: Distribution) -> set[str]:
    listed = (package.read_text(name) or "" for name in ("RECORD", "top_level.txt"))
    return set(re.findall(r"(?m)^\w+(?=[/.]|$)", "\n".join(listed)))
