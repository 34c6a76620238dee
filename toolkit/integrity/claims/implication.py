"""Decides whether a new claim asks at least as much as an old one."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolkit.integrity.claims.exceptions import is_subtype, raises_more_exactly, says_more
from toolkit.integrity.claims.logic import is_literal, truth
from toolkit.integrity.claims.normal_form import call_count, relate
from toolkit.integrity.claims.outcome import holds
from toolkit.integrity.terms import (
    FALSE,
    NULL,
    SCALARS,
    TRUE,
    Term,
    Volatile,
    attribute,
    keywords,
    last_name,
    magnitude,
    name,
    number,
    op,
    same_shape,
    subterms,
)

_VAGUE = re.compile(r"(?i)isinstance|isArray|(starts|ends)_?with|matches|property|typeof|an?|in")
_ABSENT = (NULL, name("undefined"))
_WILDCARDS = {"any", "anything", "ANY", "objectContaining", "arrayContaining", "stringContaining"}


def implies(new: Term, old: Term) -> bool:
    if new == old:
        return True
    if new.is_op("strictly"):
        return implies(new[0], old)
    if new.is_op("or"):
        return all(implies(each, old) for each in new.parts)
    if old.is_op("or") and any(implies(new, each) for each in old.parts):
        return True
    if new.is_op("in") and new[1].kind == "list" and new[1].parts and is_literal(new[1]):
        return all(implies(relate("==", new[0], each), old) for each in new[1].parts)
    if old.is_op("loose=="):
        return new.is_op("==", "loose==") and set(new.parts) == set(old.parts)
    exact = new.is_op("==") or (new.is_op("loose==") and not old.is_op("=="))
    if exact and _pins_down(new, old):
        return True
    rule = _SAME_RELATION.get(old.text, _explained) if new.kind == old.kind == "op" else None
    return bool(rule and rule(new, old)) or _narrows(new, old) or _presupposes(new, old)


def _narrows(new: Term, old: Term) -> bool:
    """Whether a claim of another sort leaves its subject no value that `old` refuses."""
    if old.is_op("not") and old[0].is_op("==") and is_literal(old[0][1]):
        if "calledwith" in new.text and old[0][1] == number(0):
            return old[0][0] == call_count(new[0])
        return old[0][0] in subterms(new) and holds(new, *old[0].parts) is False
    if new.is_op("calledwith") and old.is_op("=="):
        return any(implies(each, old) for each in _recorded_arguments(new))
    if new.is_op("near") and old.is_op("<", "<=") and (span := _interval(new)):
        ends = number(span.low), number(span.high)
        return span.subject in old.parts and all(holds(old, span.subject, end) for end in ends)
    if new.is_op("matchobject") and new[-1].kind == "map":
        fields = (each for each in keywords(new[-1]).items() if each[1].kind in SCALARS)
        return any(implies(op("==", Term("attr", key, new.parts[:1]), v), old) for key, v in fields)
    if last_name(new) == last_name(old) == "isinstance" and new.parts[:2] == old.parts[:2]:
        return is_subtype(new[-1], old[-1])
    return False


def _recorded_arguments(called: Term) -> Iterator[Term]:
    """What `calledwith` says of a mock's record, taking it that there was one call."""
    mock, *given = called.parts
    last = attribute(mock, "call_args")
    for position, value in enumerate(given):
        if value.kind == "pair":
            key, value = value.parts
            records = [attribute(last, "kwargs"), _item(last, number(1))]
        else:
            key, calls = number(position), attribute(attribute(mock, "mock"), "calls")
            records = [attribute(last, "args"), _item(last, number(0)), _item(calls, number(0))]
        yield from (op("==", _item(record, key), value) for record in records)


def _item(owner: Term, key: Term) -> Term:
    return Term("index", "", (owner, key))


def _pins_down(equality: Term, old: Term) -> bool:
    """Whether `old` holds once its subject is known exactly."""
    if old.is_op("==") and set(old.parts) == set(equality.parts):
        return True
    flag, state = equality.parts
    if isinstance(flag, Volatile) and (state, old) in ((TRUE, flag), (FALSE, op("not", flag))):
        return True
    for subject, value in (equality.parts, equality.parts[::-1]):
        if is_literal(subject) or subject in subterms(value) or subject not in subterms(old):
            continue
        if old.is_op("==") and subject == old[0] and _fills_wildcards(value, old[1]):
            return True
        if any(last_name(part) in _WILDCARDS for part in subterms(value)):
            continue
        if value.kind == "list" and (item := op("item", subject)) in subterms(old):
            return all(holds(old, item, each) for each in value.parts)
        if old.is_op("near"):
            return {subject, value} == {*old.parts[:2]} or _lies_within(equality, old)
        if old.is_op("matchobject") and old[0] == subject:
            return _matches_more(old.having((subject, value)), old)
        if (known := holds(old, subject, value)) is not None:
            return known
        named = last_name(value)[:1].isupper()  # A constant, such as `ErrEmpty`.
        if _is_vague(old, subject) and (named or value.kind in ("call", "list", "map", *SCALARS)):
            return True
    return False


def _is_vague(claim: Term, subject: Term) -> bool:
    """A type, a pattern or a presence says less than any exact value."""
    if claim.is_op("not"):
        return claim[0].is_op("==", "loose==") and claim[0][0] == subject and claim[0][1] in _ABSENT
    if claim.is_op("==") and claim[1] == TRUE and claim[0] != subject:
        return _is_vague(claim[0], subject)
    if claim.is_op("=="):
        of_type = claim[0].is_op("typeof") or last_name(claim[0]) == "type"
        return of_type and subject in claim[0].parts
    if claim == subject:
        return True
    direct = subject in claim.parts or (claim.kind == "call" and subject in claim.callee.parts)
    return direct and bool(_VAGUE.fullmatch(last_name(claim) or claim.text))


def _fills_wildcards(new: Term, old: Term) -> bool:
    if new == old:
        return True
    if last_name(old) in _WILDCARDS:
        return last_name(new) not in _WILDCARDS
    alike = same_shape(new, old) and new.kind != "large"
    return alike and all(map(_fills_wildcards, new.parts, old.parts))


def _presupposes(new: Term, old: Term) -> bool:
    """Whether `new` needs `old` to hold, as `x.id == 7` needs `x` to be there."""
    if new.is_op("not", "or"):
        return False
    if old.kind == "op" and not old.is_op("unwrap", "not", "in", "property"):
        return False
    parts = subterms(new)
    if old.is_op("in"):
        return Term("index", "", old.parts[::-1]) in parts
    if old.is_op("property"):
        return Term("attr", old[-1].text, old.parts[:1]) in parts and not parts & {*_ABSENT}
    if old.is_op("unwrap"):
        return old in parts
    if old.kind == "call" and last_name(old) in ("is_ok", "is_err") and old[0].parts:
        if old[0][0] not in parts:
            return False
        failed = any(re.match(r"Err\b|(unwrap|expect)_err", part.text) for part in parts)
        if last_name(old) == "is_err":
            return failed
        return op("unwrap", old[0][0]) in parts or (
            new.is_op("matches") and new[0] == old[0][0] and not failed
        )
    if old.is_op("not") and old[0].is_op("raises"):
        return old[0][0] in parts and not new.is_op("raises")
    subject = old
    about = new.is_op("matches", "matchobject", "in")
    if old.is_op("not") and old[0].is_op("==", "loose==") and old[0][1] in _ABSENT:
        subject = old[0][0]
        about |= new.is_op("<", "<=", "near") or last_name(new) in ("isinstance", "As")
    elif old.kind == "op" or (op("len", old) in parts and number(0) in parts):
        return False
    # To be one of several values, which may include nothing, is not to be there.
    operands = new.parts[1:] if new.is_op("in") else new.parts
    if new == subject or (about and subject in operands):
        return True
    return any(
        (part.kind in ("attr", "index") or part.is_op("len", "unwrap")) and part[0] == subject
        for part in parts
    )


def _explained(new: Term, old: Term) -> bool:
    """An assertion of unknown meaning that has only gained a message."""
    same = old.text.startswith("other ") and new.having(new.parts[:-1]) == old
    return same and (new[-1].kind == "str" or new[-1].is_op("format"))


def _at_most(smaller: Term, larger: Term) -> bool:
    numbers = smaller.kind == larger.kind == "num"
    return smaller == larger or (numbers and magnitude(smaller) <= magnitude(larger))


class _Interval(NamedTuple):
    subject: Term
    low: float
    high: float


def _interval(claim: Term) -> _Interval | None:
    """The subject of `near` or `==`, and its least and greatest value if those are written out."""
    subject, centre = sorted(claim.parts[:2], key=lambda part: part.kind == "num")
    numbers = [centre, *(claim.parts[2:] or (number(0), number(0)))]
    if any(each.kind != "num" for each in numbers):
        return None
    value, absolute, relative = (float(each.text) for each in numbers)
    margin = max(absolute, relative * abs(value))
    return _Interval(subject, value - margin, value + margin)


def _lies_within(new: Term, old: Term) -> bool:
    inner, outer = _interval(new), _interval(old)
    if not inner or not outer:
        return False
    return inner.subject == outer.subject and outer.low <= inner.low and inner.high <= outer.high


def _nearer(new: Term, old: Term) -> bool:
    if new.text == "near" and _lies_within(new, old):
        return True
    same = new.text == "near" and set(new.parts[:2]) == set(old.parts[:2])
    return same and _at_most(new[2], old[2]) and _at_most(new[3], old[3])


def _tighter_bound(new: Term, old: Term) -> bool:
    if not new.is_op("<", "<=") or not (_at_most(old[0], new[0]) and _at_most(new[1], old[1])):
        return False
    return new.parts != old.parts or new.text == "<"


def _longer_needle(new: Term, old: Term) -> bool:
    return (
        new.text == "in" and new[1] == old[1] and old[0].kind == "str" and says_more(new[0], old[0])
    )


def _longer_affix(new: Term, old: Term) -> bool:
    same = new.text == old.text and new[0] == old[0]
    return same and truth(relate(old.text, new[-1], old[-1])) is True


def _matches_more(new: Term, old: Term) -> bool:
    if new.text != old.text or len(new.parts) != 2 or len(old.parts) != 2 or new[0] != old[0]:
        return False
    if new[1].kind == old[1].kind == "pattern":
        start, wildcard, end = old[1].text.partition("(_)")
        return (
            bool(wildcard)
            and new[1].text.startswith(f"{start}(")
            and new[1].text.endswith(end)
            and "|" not in new[1].text
        )
    if new[1].kind == old[1].kind == "map":
        return set(old[1].parts) <= set(new[1].parts)
    return says_more(new[1], old[1])


_SAME_RELATION: dict[str, Callable[[Term, Term], bool]] = {
    "near": _nearer,
    "<": _tighter_bound,
    "<=": _tighter_bound,
    "raises": raises_more_exactly,
    "in": _longer_needle,
    "startswith": _longer_affix,
    "endswith": _longer_affix,
    "calledwith": _fills_wildcards,
    **dict.fromkeys(("matchobject", "matches"), _matches_more),
}


def is_vacuous(claim: Term) -> bool:
    return claim.is_op("==", "loose==") and claim[0] == claim[1]
