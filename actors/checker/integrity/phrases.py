"""Says what happened to each lost check, in the test's own words."""

from collections.abc import Iterator

from actors.checker.integrity.checks import Check, DeclaredTest
from actors.checker.integrity.implication import differences, implies, is_vacuous
from actors.checker.integrity.matching import CANDIDATES, Loss, dropped_steps, tampering
from actors.checker.integrity.terms import Term, quoted, walk


def explain(loss: Loss) -> Iterator[str]:
    for check in loss.checks:
        if loss.successor is None:
            yield (
                f"row {_row(check)} dropped"
                if _row(check) and loss.test_remains
                else "test deleted or no longer collected"
            )
        else:
            yield _explain(check, loss.successor, loss.newcomers[:CANDIDATES])


def _explain(old: Check, successor: DeclaredTest, newcomers: list[Check]) -> str:
    code = quoted(old.statement.code)
    for new in newcomers:
        if not implies(new.claim, old.claim):
            continue
        if guards := sorted(new.guards - old.guards, key=lambda g: (not g.whole_test, g.phrase)):
            return guards[0].phrase if guards[0].whole_test else f"{code}: {guards[0].phrase}"
        added = [step for step in new.setup if step not in old.setup]
        if dropped := dropped_steps(old, new, successor):
            change = (
                _became(dropped[0], added[0]) if added else f"{quoted(dropped[0].code)} removed"
            )
            return f"set-up changed: {change}"
        if steps := tampering(old, new):
            return f"{quoted(steps[0].code)} rewrites the value before {code}"
    parts = set(walk(old.claim))
    same_statement = [new for new in newcomers if new.statement.code == old.statement.code]
    closest = max(
        same_statement or newcomers, key=lambda new: len(parts & set(walk(new.claim))), default=None
    )
    if closest is None or closest.claim.is_op("runs"):
        kept = any(each.statement.code == old.statement.code for each in successor.checks)
        if kept and _row(old):
            return f"row {_row(old)} dropped"
        idle = not kept and old.statement.code in successor.body.code
        return f"{code} can no longer fail" if idle else f"{code} removed"
    if same_statement:
        if _row(old) != _row(closest):
            return f"row {_row(old)} became {_row(closest) or 'a plain check'}"
        return f"{code} changed: {_became(*next(differences(old.claim, closest.claim), (old.claim, closest.claim)))}"
    suffix = ", which is always true" if is_vacuous(closest.claim) else ""
    return f"{_became(old.statement, closest.statement)}{suffix}"


def _became(old: Term, new: Term) -> str:
    """Long code is cut so that its first difference shows."""
    a, b = old.code, new.code
    start = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0)
    if start > 120:
        a, b = "…" + a[start - 60 :], "…" + b[start - 60 :]
    return f"{quoted(a)} became {quoted(b)}"


def _row(check: Check) -> str:
    written = [row for row in check.rows if not row.is_op("item")]
    return " ".join(quoted(_row_code(row)) for row in written)


def _row_code(row: Term) -> str:
    return row.code if row.source or row.text else ", ".join(part.code for part in row.parts)
