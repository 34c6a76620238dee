"""Finding the fewest grants with which the owner's own code does as well as with all of them."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from actors.checker.confinement import refusals
from actors.checker.confinement.layout import Layout
from actors.checker.verification.shell import Run
from toolkit.errors import SetupError
from toolkit.sandbox.learned import UNCONFINED, Grant
from toolkit.testrunners.fingerprint import fingerprint

RUNS_MAX = 16  # For adding grants.
TRIALS_MAX = 100  # For adding and dropping them.
SECONDS_MAX = 600.0  # Once trials have taken this long, no more go to dropping grants.
TRIES = 3  # A failure that names no cause must repeat this often, since a test may be flaky.
CLOCK_MARGIN = 0.02  # A file's time comes from a coarser clock.
Grants = frozenset[Grant]


def learn(layout: Layout, first: Run, attempt: Callable[[Grants], Run]) -> tuple[Grants, Run]:
    """What the command needs beyond what its `first` run had, and a run that has it."""
    began, rules, widest = time.time() - CLOCK_MARGIN, layout.rules(()), layout.widest()
    reference = attempt(widest)
    if free := _better_outside(layout, reference, attempt):
        return frozenset([UNCONFINED]), free
    if not is_worse(first, reference):
        return frozenset(), first
    written = set(refusals.written_since(began, layout, rules))
    # What the first run could not make is there by now, so it can be granted by its name.
    named = frozenset(refusals.named_in(first.output, layout, rules))
    first = replace(first, refused=named | (first.refused & first.secrets))
    if not first.refused and not is_worse(again := attempt(frozenset()), reference):
        return frozenset(), again
    suspects: list[Callable[[Run], Iterable[Grant]]] = [
        lambda run: run.refused,
        lambda run: run.secrets,
        lambda _: (grant for grant in written if grant.kind == "write"),
        lambda _: written,
        lambda _: (grant for grant in widest if grant.kind != "read"),
        lambda _: widest,
    ]
    granted, run = fewest(reference, first, attempt, suspects)
    # The reference may have made a file that is never granted once it exists, such as ~/.gitconfig.
    is_unexplained = not granted and is_worse(run, reference)
    if is_unexplained and (free := _better_outside(layout, attempt(widest), attempt)):
        return frozenset([UNCONFINED]), free
    return granted, run


def _better_outside(layout: Layout, widest: Run, attempt: Callable[[Grants], Run]) -> Run | None:
    """A run with no sandbox, if that does better than every grant does."""
    closed = widest.exit_code and refusals.never_granted(widest.output, layout)
    if not (closed or (widest.exit_code and refusals.needs_no_sandbox(widest.output))):
        return None
    free = attempt(frozenset([UNCONFINED]))
    for number in range(TRIES):
        inside = attempt(layout.widest()) if number else widest
        if not is_worse(replace(inside, refused=frozenset()), free):
            return None
    if closed:
        raise SetupError(
            f"The project's own code needs {closed}, which the sandbox never opens: it is "
            "Automata's, or is run outside later. Do without it, or set sandbox to off."
        )
    return free


def is_worse(run: Run, reference: Run) -> bool:
    """Whether one run did worse than another.

    A test that fails in both may still have been stopped early, by a refusal.
    """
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
    # By halves, since other programs may have written in many places while the suite ran.
    groups = _halves(sorted(granted, key=_risk))
    while groups and len(spent) < TRIALS_MAX and sum(spent) <= SECONDS_MAX:
        group = groups.pop(0)
        if len(granted) == 1 and granted <= first.refused:
            break
        for _ in range(TRIES if len(group) == 1 else 1):
            if not is_worse(without := trial(granted.difference(group)), reference):
                granted, run = granted.difference(group), without
            if group[0] not in granted or group[0] in without.refused:
                break
        if group[0] in granted and len(group) > 1:
            groups[:0] = _halves(group)
    return granted, run


def _halves(grants: list[Grant]) -> list[list[Grant]]:
    middle = len(grants) // 2
    return [half for half in (grants[:middle], grants[middle:]) if half]


def _risk(grant: Grant) -> tuple[int, int, str]:
    """A sort key for grants, with the most dangerous first."""
    kinds = ("sockets", "read", "processes", "create", "write")
    return kinds.index(grant.kind), len(grant.path), grant.path
