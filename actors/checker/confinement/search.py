"""Finding the fewest grants with which the owner's own code does as well as with all of them."""

from collections.abc import Callable, Iterable, Sequence

from actors.checker.judging.shell import Run
from actors.checker.output.fingerprint import fingerprint
from actors.sandbox.learned import Grant

RUNS_MAX = 16
SECONDS_MAX = 600.0  # Once trials have taken this long, no more go to dropping grants.
Grants = frozenset[Grant]


def is_worse(run: Run, reference: Run) -> bool:
    """A test that fails in both may still have been stopped early, by a refusal."""
    if run.exit_code != 0 and reference.exit_code == 0:
        return True
    if run.results.passed < reference.results.passed:
        return True
    if run.exit_code == 0 or not run.refused:
        return False
    return fingerprint(run.stdout, run.stderr) != fingerprint(reference.stdout, reference.stderr)


def fewest(
    reference: Run,
    first: Run,
    attempt: Callable[[Grants], Run],
    suspects: Sequence[Callable[[Run], Iterable[Grant]]],
) -> tuple[Grants, Run]:
    """Adds what each of `suspects` suggests until it is enough, then drops what is not needed.

    The last of them must suggest all that the reference had.
    """
    granted: Grants = frozenset()
    run, spent = first, list[float]()

    def trial(grants: Grants) -> Run:
        spent.append((made := attempt(grants)).seconds)
        return made

    while is_worse(run, reference):
        asked = suspects if len(spent) < RUNS_MAX else suspects[-1:]
        if not (more := next(filter(None, (set(ask(run)) - granted for ask in asked)), None)):
            return frozenset(), first  # The reference cannot be repeated, so it was chance.
        granted |= more
        run = trial(granted)
    for grant in sorted(granted, key=_risk):
        named = granted == {grant} and grant in first.refused
        if named or len(spent) >= 2 * RUNS_MAX or sum(spent) > SECONDS_MAX:
            break
        if not is_worse(without := trial(granted - {grant}), reference):
            granted, run = granted - {grant}, without
    return granted, run


def _risk(grant: Grant) -> tuple[int, int, str]:
    """The most dangerous first."""
    return ("sockets", "read", "create", "write").index(grant.kind), len(grant.path), grant.path
