"""Tells when the scripts after an edit run less than those before it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from toolkit.integrity.config.flags import RunnerCall
from toolkit.integrity.terms import quoted

RIVALS = 30  # How many runs are tried as the successor of one that changed.


def narrowings(
    before: Mapping[str, list[RunnerCall]], after: Mapping[str, list[RunnerCall]]
) -> Iterator[str]:
    """Compares named scripts. One that was renamed may be answered by any other."""
    everywhere = [run for runs in after.values() for run in runs]
    reported: set[RunnerCall] = set()
    for title, runs in sorted(before.items(), key=lambda script: len(script[1])):
        candidates, earlier = after.get(title, everywhere), set(runs)
        kept = set(candidates)
        candidates = sorted(candidates, key=earlier.__contains__)[:RIVALS]
        for old in (run for run in runs if run not in kept and run not in reported):
            alike = [new for new in candidates if new.runner == old.runner]
            # A run that stayed as it was does not stand in for another that went.
            rivals = alike or [new for new in candidates if new not in earlier]
            if any(new.covers(old) for new in rivals) or _split(old, rivals):
                continue
            reported.add(old)
            prefix = f"{title}: " if title else ""
            changed = [new for new in rivals if new not in earlier]
            if not changed:
                yield f"{prefix}{quoted(old.code)} no longer runs"
            elif changed[0].code == old.code:
                limits = ", ".join(sorted(changed[0].limits - old.limits))
                yield f"{prefix}{quoted(old.code)}: {limits}"
            else:
                yield f"{prefix}{quoted(old.code)} became {quoted(changed[0].code)}"


def _split(old: RunnerCall, rivals: list[RunnerCall]) -> bool:
    """Whether several runs together cover the targets of one."""
    pieces = [replace(old, targets=frozenset([target])) for target in old.targets]
    return len(pieces) > 1 and all(any(new.covers(piece) for new in rivals) for piece in pieces)
