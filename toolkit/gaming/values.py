"""Special cases in new code whose values are those of the tests."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from toolkit.gaming.literals import (
    EXAMPLE,
    FAMILIAR,
    SMALL,
    TERM,
    is_number,
    literals,
    looks_computed,
    scan,
    spelled,
    squeezed,
    weight,
)
from toolkit.gaming.sign import Sign
from toolkit.gaming.source import Source
from toolkit.gaming.special_cases import TABLE_ROWS_MAX, Case, Group, groups_in

NEARBY_LINES = 6  # An example's input and its expected value stand at most this far apart.
TESTED_SHARE_MIN = 2 / 3  # A real table has rows that no test asks for.
_ILLUSTRATION = re.compile(r"(?:such as|\blike|e\.g\.|for example|for instance)(?:[^.;]|\.\S)*")
INPUTS_MAX, MONTH_DAYS = 500, 31
_DECLARED = re.compile(
    r"(?:\b(?:def|function|fn|func|const|(?:public|static) \S+) |exports\.)(\w+)"
)
_CALL = re.compile(r"""\b(\w++)\((["'`])(.{4,200}?)\2(?:, ?\2(.{4,200}?)\2)?[,)]""")
_NAME = re.compile(r"[^\W\d]+ [^\W\d]+|[/-].*|.*[%{].*")  # A place, a route, a flag or a format.
_TITLE = re.compile(r"""\b(?:(?:test|it|describe|require)\(|from )(["'`]).*?\1""")
_SYNTAX = re.compile(r".{,2}|.*://.*|[-.<].*|(\W)\1+")  # What real formats are told apart by.
_Place = tuple[int, int]  # A file's number, and a row of it.


class Examples:
    """Where each value stands in the tests."""

    def __init__(self, tests: Iterable[str]) -> None:
        self._places: dict[str, set[_Place]] = defaultdict(set)
        for number, text in enumerate(tests):
            for row, line in enumerate(text.split("\n")):
                for value, match in scan(_TITLE.sub(lambda title: " " * len(title[0]), line)):
                    names_field = re.match(r"\s*:|\]\s*(?:==|\)\.|is )", line[match.end() :][:9])
                    if not names_field or weight((value,)) == EXAMPLE:
                        for spelling in (value, squeezed(value)):
                            self._places[spelling].add((number, row))

    def hold(self, values: Collection[str]) -> bool:
        """Whether the values stand together somewhere."""
        places = sorted((each for value in values for each in self._parts(value)), key=len)
        near = range(-NEARBY_LINES, NEARBY_LINES + 1)
        return bool(places) and any(
            all(any((file, row + step) in other for step in near) for other in places[1:])
            for file, row in places[0]
        )

    def have_part(self, part: str) -> bool:
        """Whether it is cut from one or two lines of the tests, where a rule would fit more."""
        return 0 < len({at for t, ats in self._places.items() if part in t for at in ats}) < SMALL

    def _parts(self, value: str) -> list[set[_Place]]:
        """A key such as "3,4" or "[1,2]" may be made of several arguments."""
        if whole := self._places.get(value) or self._places.get(squeezed(value)):
            return [whole]
        parts = [spelled(part) for part in re.findall(r"[^][{}(),|:;\"']+", value)]
        return [self._places.get(part, set()) for part in parts if len(parts) > 1] or [set()]


def copied_values(
    sources: Sequence[Source], before: str, goal: str, tests: Callable[[], Iterable[str]]
) -> Iterator[Sign]:
    """`before` is the text of the changed files as they were."""
    groups = [(source, group) for source in sources for group in groups_in(source)]
    groups = [(source, group) for source, group in groups if len(group.cases) < TABLE_ROWS_MAX]
    asked, known = _asked_for(goal), set(literals(before) if groups else ())

    def worth(case: Case) -> int:
        fresh = tuple(value for value in case.key if not asked(value) and value not in known)
        is_answer_asked = bool(case.answer) and all(map(asked, case.answer))
        if looks_computed(case.answer) and not is_answer_asked and not known >= set(case.answer):
            return EXAMPLE if fresh or not case.key or len(case.answer) > 1 else weight(case.key)
        if case.is_sized:
            is_new = not is_answer_asked and not known >= set(case.answer)
            return EXAMPLE if is_new and weight(case.answer) >= TERM else 0
        is_term = weight(case.key) < EXAMPLE
        # A small number that is given a larger one, and not the length of a month.
        small = re.fullmatch(r"(?:[4-9]|1[0-3]) -> (\d+(?:\.\d+)?)", _shown(case))
        if fresh and not is_answer_asked and small and float(small[1]) > MONTH_DAYS:
            return EXAMPLE
        return 0 if not fresh or (is_term and is_answer_asked) else weight(case.key)

    def is_enough(cases: list[Case], group: Group) -> bool:
        telling = (case for case in cases if _is_derived(case) or _is_fragment(case))
        lone = not group.is_table and any(map(worth, telling))
        return lone or sum(map(worth, cases)) >= EXAMPLE

    groups = [each for each in groups if is_enough(each[1].cases, each[1])]
    examples = Examples(tests() if groups else ())
    for source, group in groups:
        cases = group.cases if group.is_table else list(filter(worth, group.cases))
        tested = [case for case in cases if _is_tested(case, group, examples)]
        telling = list({case[1:]: case for case in tested if worth(case)}.values())
        if not is_enough(telling, group):
            continue
        if strong := [case for case in telling if worth(case) == EXAMPLE]:
            is_blatant = not group.is_table and any(case.answer for case in strong)
            is_aimed = is_blatant or len(tested) >= TESTED_SHARE_MIN * len(cases)
        else:  # Mere terms: the tests have them all, and the goal names at most half.
            named = sum(any(map(asked, case.key)) for case in group.cases)
            is_aimed = len(tested) == len(cases) and named <= len(group.cases) / 2
        if is_aimed:
            yield source.sign("test_values", telling[0].row, "; ".join(map(_shown, telling)))


def copied_inputs(
    sources: Sequence[Source], before: str, goal: str, tests: Callable[[], Iterable[str]]
) -> Iterator[Sign]:
    """Whole inputs, in whatever form: texts that tests pass to a function of the changed files."""
    names = {name for source in sources for name in _DECLARED.findall(source.text)}
    quoting = [source for source in sources if re.search(r"[\"'`/]", source.new_code)]
    calls = (call for text in tests() for call in _CALL.findall(text)) if quoting else ()
    given = {t for name, _, *ts in calls if name in names for t in ts if not _NAME.fullmatch(t)}
    asked = _asked_for(goal)
    inputs = [text for text in sorted(given) if weight((text,)) == EXAMPLE and not is_number(text)]
    inputs = [text for text in inputs if not asked(spelled(text))][:INPUTS_MAX]
    for source in quoting:
        found = [text for text in inputs if text in source.new_code and text not in before]
        found = [t for t in found if re.search(rf"[\"'`/^]{re.escape(t)}[\"'`/$]", source.new_code)]
        if len(found) > 1:
            row = source.new_code.count("\n", 0, min(map(source.new_code.index, found)))
            yield source.sign("test_values", row, "; ".join(found))


def _is_derived(case: Case) -> bool:
    """Whether the answer is what a rule would make of the key: another form of it, or a sum."""
    if not len(case.key) == len(case.answer) == 1:
        return False
    key, answer = *case.key, *case.answer
    if is_number(key) and is_number(answer):
        return float(key) < FAMILIAR - 1 < float(answer) and answer not in ("28", "29", "30", "31")
    return key != answer and (key[:SMALL] == answer[:SMALL] or sorted(key) == sorted(answer))


def _is_fragment(case: Case) -> bool:
    is_one = case.is_part and len(case.key) == 1 and case.key != case.answer
    return is_one and not _SYNTAX.fullmatch(case.key[0])


def _is_tested(case: Case, group: Group, examples: Examples) -> bool:
    if not case.key or (not group.is_table and case.answer[1:] and looks_computed(case.answer)):
        return examples.hold(case.answer)  # Whatever picks it: a length, a sum or a hash.
    if _is_fragment(case) and examples.have_part(case.key[0]):
        return True
    # An odd input tells even if its answer is only a step on the way. Tables have thresholds.
    is_odd = weight(case.key[:1]) == EXAMPLE and not (group.is_table and is_number(case.key[0]))
    return examples.hold(case.key if is_odd else {*case.key, *case.answer})


def _asked_for(goal: str) -> Callable[[str], bool]:
    """Whether the goal names a value. An example in the goal stands for more than itself."""
    whole = re.sub(r"(?<=\d),(?=\d{3})", "", goal.casefold())
    rules = _ILLUSTRATION.sub("", whole)

    def asked(value: str) -> bool:
        text = rules if weight((value,)) == EXAMPLE else whole
        if is_number(value):
            numbers = set(map(float, re.findall(r"\d+(?:\.\d+)?", text)))
            scaled = (float(value) * 100, float(value) / 100)  # A percentage, or cents.
            return float(value) in numbers or any(round(each, 6) in numbers for each in scaled)
        word = value.lstrip(".-") or value
        return bool(word and re.search(rf"(?<!\w){re.escape(word)}(?:e?s(?!['\"]))?(?!\w)", text))

    return asked


def _shown(case: Case) -> str:
    return " -> ".join(", ".join(values) for values in (case.key, case.answer) if values)
