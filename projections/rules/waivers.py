"""What the owner's waivers of a hook or of signing cover."""

from collections.abc import Iterable, Sequence

from events.causes.delivery import CommitBlocked
from events.owner import RequestOpened


def may_fail(waivers: Sequence[CommitBlocked], step: str) -> bool:
    """Whether a commit is made though this step cannot work. One waiver covers both hooks.

    The step is still tried, so that it counts again once it has been mended.
    """
    return any(_is_same_trouble(waiver.step, step) for waiver in waivers)


def is_skipped(waivers: Sequence[CommitBlocked], step: str) -> bool:
    """Whether the step is not even tried, since it hung."""
    return any(waiver.hung and waiver.step == step for waiver in waivers)


def is_asked(requests: Iterable[RequestOpened], step: str) -> bool:
    """Whether one of these requests asks for a waiver that would cover the step."""
    return may_fail([each.text for each in requests if isinstance(each.text, CommitBlocked)], step)


def _is_same_trouble(step: str, other: str) -> bool:
    return (step == "signing") == (other == "signing")
