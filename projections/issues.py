"""What is known of the GitHub issues that missions come from."""

from msgspec import Struct

ISSUES = "issues"  # Stands for them all where trouble with GitHub is kept by mission.


class Issues(Struct):
    declined: dict[str, float] = {}  # By `issue_key`: when the label that took nothing was put on.
    looked: int = 0  # The last event before the latest recorded look.
    outdated: int = 0  # The last event that may let a queued mission start.


def issue_key(repository: str, number: int) -> str:
    return f"{repository.lower()}#{number}"
