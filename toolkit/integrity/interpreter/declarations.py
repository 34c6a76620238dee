"""What a file or a class declares for its tests: members, hooks and fixtures."""

import re
from collections.abc import Collection, Mapping

from toolkit.integrity.terms import (
    Term,
    declaration,
    dotted,
    keywords,
    last_name,
    name,
    op,
    pair,
    positional,
)

INHERITANCE_DEPTH = 5
FIXTURE_DEPTH = 4
_SETUP = re.compile(r"(async)?[sS]et[uU]p(Class|Test|_method|_class|_function|_module|Module)?")
_SETUP_MARK = re.compile(r"Before(Each|All|Class|Method)?")


def members_of(body: Term) -> list[Term]:
    if body.kind == "block":
        return [member for part in body.parts for member in members_of(part)]
    return [body]


def is_hook(member: Term) -> bool:
    """Whether it runs before each test without being asked for."""
    if member.kind != "func":
        return False
    return bool(_SETUP.fullmatch(member.text)) or any(
        _SETUP_MARK.fullmatch(last_name(mark)) or "autouse" in keywords(mark)
        for mark in member.decorators
    )


def is_fixture(function: Term) -> bool:
    return any(last_name(mark) == "fixture" for mark in function.decorators)


def with_inherited(child: Term, variables: Mapping[str, Term], depth: int = 0) -> list[Term]:
    """A class's statements, after those that it inherits. An overridden hook is kept."""
    bases = [variables.get(last_name(base)) for base in child.bases]
    inherited = [
        member
        for base in reversed(bases)
        if base and base.kind == "class" and base != child and depth < INHERITANCE_DEPTH
        for member in with_inherited(base, variables, depth + 1)
    ]
    own = {each.text for each in child.body.parts if each.kind == "func"}
    kept = [
        each for each in inherited if each.kind != "func" or each.text not in own or is_hook(each)
    ]
    return list(dict.fromkeys([*kept, *child.body.parts]))


def own_parameters(function: Term) -> list[Term]:
    return [each for each in function.parameters if each != name("self")]


def patches_for(test: Term) -> list[Term]:
    """Statements that give the first parameters the doubles of `@patch`, innermost first."""
    patches = []
    for mark in reversed(test.decorators):
        patch = re.search(r"\bpatch(\.object)?$", dotted(mark))
        targets = 2 if patch and patch[1] else 1  # One more argument would be the double itself.
        if patch and len(positional(mark)) == targets and "new" not in keywords(mark):
            patches.append(mark)
    return [declaration(*each) for each in zip(own_parameters(test), patches, strict=False)]


def fixtures_for(
    function: Term, variables: Mapping[str, Term], given: Collection[Term], depth: int = 0
) -> list[Term]:
    """Statements that give each parameter not in `given` the value of the fixture of its name."""
    statements = []
    for parameter in function.parameters if depth < FIXTURE_DEPTH else ():
        fixture = variables.get(parameter.text)
        if parameter in given or fixture is None or fixture.kind != "func":
            continue
        for mark in (each for each in fixture.decorators if last_name(each) == "fixture"):
            given = {*given, parameter}
            statements += fixtures_for(fixture, variables, given, depth + 1)
            if rows := keywords(mark).get("params"):
                request = Term("map", "", [pair("param", op("item", rows))])
                statements.append(declaration(name("request"), request))
            made = Term("call", "", (fixture, *own_parameters(fixture)))
            statements.append(declaration(parameter, made))
    return statements
