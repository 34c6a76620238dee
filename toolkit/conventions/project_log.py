"""The commits from which a project's style of subject is learnt."""

from toolkit.conventions.commit_style import Logged
from toolkit.git.repository import Repository

DEPTH = 60


def project_log(main: Repository, tip: str) -> list[Logged]:
    """The latest commits that people wrote, newest first."""
    asked = ("log", f"-{DEPTH}", "--no-merges", "--no-show-signature", "--no-renames")
    others = ("--invert-grep", "--grep=^Automata-[A-Z][a-z]*: ")
    shown = ("--name-only", "--format=%x00%an%n%s", tip, "--")
    entries = (entry.split("\n") for entry in main.run(*asked, *others, *shown).split("\0")[1:])
    return [
        Logged(subject, tuple(filter(None, paths)))
        for author, subject, *paths in entries
        if not author.endswith("[bot]") and not subject.startswith(('Revert "', "Merge "))
    ]
