"""The command that installs what a Python project with no lock file still lacks."""

import os
import shlex
from pathlib import Path

from toolkit.checkouts.python.interpreters import Interpreter
from toolkit.checkouts.python.requirements import Requirements, names_of
from toolkit.checkouts.survey import Survey


def pip_command(survey: Survey, folder: Path, venv: Path, origin: Interpreter) -> str:
    """The `pip install` command.

    Empty if the owner's environment already has all that these manifests ask for.
    """
    needs = Requirements(survey, folder, set(origin.distributions))
    changed = survey.differs(needs.manifests)
    if folder in origin.installed_from(survey.owners).values():
        build = changed or needs.generates_files
    else:
        build = needs.is_package and (needs.is_unimportable or origin.leads_into(survey.owners))
    if not (build or changed or needs.lacking):
        return ""
    words = [word for file in needs.files for word in ("-r", file)]
    names_itself = needs.name in names_of([*needs.own, *needs.groups])
    if build or names_itself or (needs.is_package and needs.generates_files):
        words += ["-e", f".[{','.join(needs.extras)}]" if needs.extras else "."]
    else:
        words += needs.own
    words += [need for need in needs.groups if names_of([need]) != {needs.name}]
    if not words:
        return ""
    if survey.runs(r"py\.?test") and "pytest" not in needs.installed | needs.lacking:
        words.append("pytest")
    python = shlex.quote(f"{os.path.relpath(venv, folder)}/bin/python")
    # pip sees the borrowed packages, and so keeps the owner's versions. uv does not.
    if "pip" not in needs.installed and survey.which("uv"):
        return f"uv pip install --quiet --python {python} {shlex.join(words)}"
    first = "" if "pip" in needs.installed else f"{python} -m ensurepip && "
    return f"{first}{python} -m pip install --quiet {shlex.join(words)}"
