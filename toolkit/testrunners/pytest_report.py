"""pytest's own JUnit report, which nothing that the code under test prints can change.

The outermost and last pytest of a command writes it last, so a nested run does no harm.
"""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

# Empty if none was asked for, or pytest did not run.
Report = Literal["", "agrees", "missing", "differs"]

_FILE = "automata-pytest.xml"
_ASKED = "asked"
_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_OWN_REPORT = re.compile(r"junit[-_]?(?:xml|family)")
_ANNOUNCEMENT = re.compile(rf"(?m)^-+ generated xml file: .*{re.escape(_FILE)} -+\n")


def ask_for_report(
    environment: Mapping[str, str], command: str, folder: Path, scratch: Path
) -> dict[str, str]:
    """The environment with the request added, unless that would displace the project's own."""
    options = environment.get("PYTEST_ADDOPTS", "")
    if _OWN_REPORT.search(f"{command} {options} {_settings(command, folder)}"):
        return dict(environment)
    (scratch / _ASKED).touch()
    # In the newer family, `record_property` warns, and a warning may be an error.
    flags = shlex.join([f"--junitxml={scratch / _FILE}", "--override-ini=junit_family=xunit1"])
    return {**environment, "PYTEST_ADDOPTS": f"{flags} {options}"}


def _settings(command: str, folder: Path) -> str:
    """pytest's settings here, one level down, and on the way to what the command names."""
    named = [folder / word for word in re.findall(r"\w[\w./-]{0,200}", command)[:50]]
    texts = []
    for place in {folder, *folder.glob("*/"), *named, *(path.parent for path in named)}:
        for name in _SETTINGS:
            with suppress(OSError):
                texts.append((place / name).read_text(errors="replace"))
    return "\n".join(texts)


def without_announcement(output: str) -> str:
    """The line names a folder that is new for each run, and soon gone."""
    return _ANNOUNCEMENT.sub("", output) if _FILE in output else output


def compare_report(scratch: Path, printed_failures: int) -> Report:
    if not (scratch / _ASKED).exists():
        return ""
    try:
        cases = list(ElementTree.parse(scratch / _FILE).iter("testcase"))
    except OSError:
        return "missing"
    except ElementTree.ParseError:  # Runs side by side wrote it at once.
        return ""
    failed = {
        (case.get("classname"), case.get("name"))
        for case in cases
        if any(part.tag in ("failure", "error") for part in case)
    }
    return "differs" if len(failed) > printed_failures else "agrees"
