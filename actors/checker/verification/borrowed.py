"""Work that imports a package which the owner has installed and the project does not declare.

A checkout's venv may import the owner's packages, so a clean checkout cannot show this.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from actors.checker.preparation import venvs_in
from actors.checker.verification.work import Work
from toolkit.checkouts.python.overlays import borrowed_sites
from toolkit.checkouts.python.undeclared import required_imports, undeclared

_DECLARES = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|(?:tox|nox)\w*\.(?:ini|py|toml)"
    r"|environment[^/]*\.ya?ml|[^/]*requirements[^/]*(?:/[^/]+)?\.(?:txt|in))$"
)
_HOLDS_A_LIST = re.compile(r"(?m)^\[(?:project|tool\.poetry|options|packages)\b|\bsetup\(")


def undeclared_imports(work: Work, tree: str, changed: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each such package, with a file that imports it. One that the base imports is spared."""
    root, files = work.repository.root, work.tree(tree)
    sites = [site for venv in venvs_in(root) for site in borrowed_sites(venv)]
    importers = {
        module: path
        for path in changed
        if sites and path.endswith(".py")
        for module in required_imports(files.read(path) or b"") - sys.stdlib_module_names
    }
    if not importers:
        return
    paths = files.paths()
    texts = {
        p: (files.read(p) or b"").decode(errors="replace") for p in paths if _DECLARES.search(p)
    }
    if not any(p.endswith(".txt") or _HOLDS_A_LIST.search(text) for p, text in texts.items()):
        return  # The project keeps no list of its dependencies.
    own = {part.removesuffix(".py") for p in paths if p.endswith(".py") for part in Path(p).parts}
    mentions = "\n".join(["pytest", work.mission.check_line, *texts.values()])
    for module, package in sorted(undeclared(importers.keys() - own, sites, mentions).items()):
        asked = ("grep", "-lE", rf"^[[:space:]]*(import|from) +{module}([^[:alnum:]_]|$)")
        if not work.repository.run(*asked, work.mission.delivery.onto, tolerate=1):
            yield package, importers[module]
