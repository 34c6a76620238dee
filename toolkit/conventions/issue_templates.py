"""The labels that a project's issue templates put on by themselves."""

import yaml

from toolkit.git.repository import Repository


def template_labels(repository: Repository, commit: str) -> set[str]:
    """In lower case, from issue forms and from the front matter of Markdown templates."""
    labels: set[str] = set()
    listing = repository.run("ls-tree", "-rz", "--name-only", commit, "--", ".github")
    for path in listing.split("\0"):
        if path.lower().startswith(".github/issue_template"):
            labels |= _labels_in(repository.pipe("cat-file", "blob", f"{commit}:{path}"))
    return labels


def _labels_in(template: bytes) -> set[str]:
    try:
        head = next(yaml.safe_load_all(template), None)
    except yaml.YAMLError:
        return set()  # Nor can GitHub use it.
    named = (head.get("labels") if isinstance(head, dict) else None) or []
    names = named if isinstance(named, list) else str(named).split(",")
    return {str(name).strip().lower() for name in names}
