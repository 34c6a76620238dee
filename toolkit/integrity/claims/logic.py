"""What is known to be true or false before any test runs."""

from toolkit.integrity.terms import FALSE, SCALARS, TRUE, Term, Volatile, op


def is_literal(term: Term) -> bool:
    if isinstance(term, Volatile):
        return False
    if term.kind in ("list", "map", "pair"):
        return all(map(is_literal, term.parts))
    return term.kind in SCALARS


def truth(term: Term) -> bool | None:
    """Whether the term is true, or None when that depends on the run."""
    if isinstance(term, Volatile):
        return None
    if term.kind == "const":
        return term == TRUE
    if term.kind in ("num", "str"):
        return term.text != ("0" if term.kind == "num" else "")
    return True if term.kind in ("list", "map") and term.parts else None


def negate(term: Term) -> Term:
    if (known := truth(term)) is not None:
        return constant(not known)
    if term.is_op("not"):
        return term[0]
    if term.is_op("and", "or"):
        return op("or" if term.text == "and" else "and", *map(negate, term.parts))
    if term.is_op("<", "<="):
        return op("<=" if term.text == "<" else "<", term[1], term[0])
    return op("not", term)


def constant(value: bool) -> Term:
    return TRUE if value else FALSE
