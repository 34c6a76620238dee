"""Puts a cause into words. The words themselves are in `phrases/`."""

from collections.abc import Iterable
from string import Formatter
from typing import Any

from msgspec.structs import asdict

from events.causes.base import Cause, Quote
from projections.text.phrases import (
    caps,
    caveats,
    checks,
    delivery,
    endings,
    evidence,
    gaming,
    gaps,
    issues,
    news,
    planning,
    pulls,
    requests,
    verdicts,
    waits,
)
from projections.text.phrases.template import Phrases
from projections.text.plurals import counted

NAMES_MAX = 12
CLAUSES_CHARS = 500
PHRASES: Phrases = {
    Quote: "{text}",
    **caps.PHRASES,
    **caveats.PHRASES,
    **checks.PHRASES,
    **delivery.PHRASES,
    **endings.PHRASES,
    **evidence.PHRASES,
    **gaming.PHRASES,
    **gaps.PHRASES,
    **issues.PHRASES,
    **news.PHRASES,
    **planning.PHRASES,
    **pulls.PHRASES,
    **requests.PHRASES,
    **verdicts.PHRASES,
    **waits.PHRASES,
}


def render(cause: Cause | str) -> str:
    """A cause in words. Text, such as a sentence from a log of format 1, stays as it is."""
    if isinstance(cause, str):
        return cause
    phrase = PHRASES[type(cause)]
    template = phrase if isinstance(phrase, str) else phrase(cause)
    return _CauseFormatter().vformat(template, (), asdict(cause))


def render_all(causes: Iterable[Cause | str]) -> tuple[str, ...]:
    """Each once: a resumed mission can hold one caveat both as a sentence and as a cause."""
    return tuple(dict.fromkeys(map(render, causes)))


class _CauseFormatter(Formatter):
    """Knows causes, and the format specs that `phrases/template.py` describes."""

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec.partition("="):
            case ("list", _, _):
                more = f" and {len(value) - NAMES_MAX} more" if len(value) > NAMES_MAX else ""
                return ", ".join(map(_text, value[:NAMES_MAX])) + more
            case ("join", _, separator):
                return separator.join(map(_text, value))
            case ("clauses", _, _):
                return "; ".join(map(_text, value))[:CLAUSES_CHARS]
            case ("bullets", _, _):
                return "".join(f"\n- {_text(item)}" for item in value)
            case ("count", _, noun):
                return counted(value, noun)
        return format(render(value) if isinstance(value, Cause) else value, format_spec)


def _text(item: object) -> str:
    return render(item) if isinstance(item, Cause) else str(item)
