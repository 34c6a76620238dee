"""What the merge queue knows beyond its missions: the tip, and the search for a culprit."""

from msgspec import Struct

from events.check_results import JudgedResult
from events.checks import CheckFinished, LandingFinished, LandingRequested
from projections.folds.fold import Fold


class MergeQueue(Struct, omit_defaults=True):
    tip: str = ""  # Where the latest landing left its branch. The owner may have moved it since.
    batch: tuple[str, ...] = ()  # The latest that was asked for.
    suspects: tuple[str, ...] = ()  # Of the latest red batch, less those that have landed.


fold: Fold[MergeQueue] = Fold()


@fold.on
def record_landing_requested(queue: MergeQueue, event: LandingRequested) -> None:
    queue.batch = event.batch or queue.batch


@fold.on
def record_landing_finished(queue: MergeQueue, event: LandingFinished) -> None:
    if event.result == "red":
        queue.suspects = queue.batch
    elif event.result == "landed" and not event.delivered:
        queue.tip = event.tip or event.commit
        queue.suspects = tuple(name for name in queue.suspects if name != event.mission)


@fold.on
def record_check_finished(queue: MergeQueue, event: CheckFinished) -> None:
    """A suspect that is red by itself clears the others."""
    check = event.result
    if event.mission in queue.suspects and isinstance(check, JudgedResult) and not check.green:
        queue.suspects = ()
