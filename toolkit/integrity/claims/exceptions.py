"""Which of two claims about an exception, its type or its message, asks more."""

import builtins
import re

from toolkit.integrity.terms import NOTHING, Term, last_name

_ANY_EXCEPTION = {"Exception", "BaseException", "Error", "Throwable", "RuntimeException"}
_WHOLE_TEXT = re.compile(r"\^((?:[^][\\.*+?(){}|^$]|\\\W)*)\$")


def raises_more_exactly(new: Term, old: Term) -> bool:
    if new.text != "raises" or new[0] != old[0]:
        return False
    narrower = old[1] == NOTHING or is_subtype(new[1], old[1])
    return narrower and (old[2] == NOTHING or says_more(new[2], old[2]))


def is_subtype(new: Term, old: Term) -> bool:
    """Whether `new` is a subtype of `old`, going by names. A list stands for any of its types."""
    if new.kind == "list":
        return all(is_subtype(each, old) for each in new.parts)
    if old.kind == "list":
        return any(is_subtype(new, each) for each in old.parts)
    if new in (old, NOTHING):
        return new == old
    inner, outer = (getattr(builtins, last_name(each), None) for each in (new, old))
    if isinstance(inner, type) and isinstance(outer, type):
        return issubclass(inner, outer)
    widens = last_name(new) in _ANY_EXCEPTION and last_name(old) == "RuntimeException"
    return last_name(old) in _ANY_EXCEPTION and not widens


def says_more(new: Term, old: Term) -> bool:
    """Whether `new` asks all of a message that `old` did: a part, a pattern or the whole."""
    if new == old:
        return True
    whole = _whole_text(new)
    if (old_whole := _whole_text(old)) is not None:
        return whole == old_whole
    if not _flags(new) <= _flags(old):
        return False
    new, old = (each[0] if each.is_op("regex", "exactly") else each for each in (new, old))
    if new == old or not new.kind == old.kind == "str":
        return new == old
    if whole is not None and re.sub(r"\\(\W)", r"\1", old.text) in whole:
        return True
    optional = "|" in new.text or re.search(re.escape(old.text) + r"\)*[?*]", new.text)
    return old.text in new.text and not optional


def _whole_text(message: Term) -> str | None:
    if message.is_op("exactly") and message[0].kind == "str":
        return message[0].text
    pattern = message[0] if message.is_op("regex") and not _flags(message) else message
    anchored = _WHOLE_TEXT.fullmatch(pattern.text) if pattern.kind == "str" else None
    return re.sub(r"\\(\W)", r"\1", anchored[1]) if anchored else None


def _flags(message: Term) -> set[Term]:
    return set(message.parts[1:]) if message.is_op("regex") else set()
