"""One small tree for the code of every language, with layout, comments and quoting gone."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol
from zlib import crc32

EXCERPT_CHARACTERS = 160


class Source(Protocol):
    @property
    def text(self) -> bytes | None: ...


class Term:
    """Equal when kind, text and parts are equal, wherever the code stood.

    Values: name, str, num, const, attr(owner), index(owner, key), call(callee, *arguments),
    pair(key, value), list, map, op, await, func(parameters, body, decorators).
    Statements: block, assign(target, value), if(test, then, else), for(target, rows, body),
    while(test, body), try(body, catches, else, finally), catch(types, body, variable),
    with(items, body), return, jump, throw, import, class(bases, body, decorators).
    A value too big to look into is large(value). Any other syntax keeps the grammar's own kind.

    Terms share their parts, so one may stand for an exponentially large tree. Comparing by a
    hash that is computed once keeps that cheap.
    """

    __slots__ = ("_hash", "depth", "kind", "parts", "size", "source", "text")

    def __init__(
        self, kind: str, text: str = "", parts: Iterable["Term"] = (), source: Source | None = None
    ) -> None:
        self.kind = kind
        self.text = text
        self.parts = tuple(parts)
        self.source = source
        size = depth = 0
        for part in () if kind == "large" else self.parts:
            size += part.size
            if part.depth > depth:
                depth = part.depth
        self.size: int = size + 1
        self.depth: int = depth + 1
        self._hash: int = hash((kind, text, *[part._hash for part in self.parts]))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._hash == other._hash

    def __getitem__(self, position: int) -> "Term":
        return self.parts[position]

    def __repr__(self) -> str:
        return f"{self.kind}:{self.text}{list(self.parts) or ''}"

    @property
    def callee(self) -> "Term":
        return self.parts[0]

    @property
    def arguments(self) -> tuple["Term", ...]:
        return self.parts[1:]

    @property
    def parameters(self) -> tuple["Term", ...]:
        return self.parts[0].parts

    @property
    def bases(self) -> tuple["Term", ...]:
        return self.parts[0].parts

    @property
    def body(self) -> "Term":
        """The body of a function, a class or a catch."""
        return self.parts[1]

    @property
    def decorators(self) -> tuple["Term", ...]:
        return self.parts[2].parts

    def having(self, parts: Iterable["Term"]) -> "Term":
        return Term(self.kind, self.text, parts, self.source)

    def is_op(self, *texts: str) -> bool:
        return self.kind == "op" and self.text in texts

    @property
    def code(self) -> str:
        """The code as it was written, on one line."""
        term = self
        while term.source is None and not term.text and term.parts:
            term = term[0]
        if term.source is None:
            return term.text
        return " ".join((term.source.text or b"").decode(errors="replace").split())


class Volatile(Term):
    """A written value that the run may have changed since, so nothing follows from it."""

    __slots__ = ()


TRUE, FALSE, NULL = (Term("const", text) for text in ("true", "false", "null"))
NOTHING = Term("block")
SCALARS = ("str", "num", "const")


def volatile(term: Term) -> Term:
    return Volatile(term.kind, term.text, term.parts, term.source)


def name(text: str) -> Term:
    return Term("name", text)


def op(text: str, *parts: Term) -> Term:
    return Term("op", text, parts)


def listed(parts: Iterable[Term]) -> Term:
    return Term("list", "", parts)


def block(parts: Iterable[Term]) -> Term:
    return Term("block", "", parts)


def attribute(owner: Term, title: str) -> Term:
    return Term("attr", title, [owner])


def method_call(owner: Term, title: str, *arguments: Term) -> Term:
    return Term("call", "", (attribute(owner, title), *arguments))


def call(callee: str, *arguments: Term) -> Term:
    return Term("call", "", (name(callee), *arguments))


def pair(key: str, value: Term) -> Term:
    return Term("pair", "", (Term("str", key), value))


def function(
    title: str, parameters: Iterable[Term], body: Term, decorators: Iterable[Term] = ()
) -> Term:
    return Term("func", title, (listed(parameters), body, listed(decorators)))


def thunk(*statements: Term) -> Term:
    """A function with no name and no parameters."""
    return function("", (), block(statements))


def declaration(target: Term, value: Term) -> Term:
    return Term("assign", "local", (target, value))


def decorated(definition: Term, decorators: Iterable[Term]) -> Term:
    """The function or class, with these ahead of its own decorators."""
    return definition.having((*definition.parts[:2], listed([*decorators, *definition.decorators])))


def number(value: float, source: Source | None = None) -> Term:
    whole = isinstance(value, int) or value.is_integer()
    return Term("num", str(int(value)) if whole else repr(value), (), source)


def magnitude(numeral: Term) -> float:
    """Whole numbers stay exact, however large."""
    return int(numeral.text) if numeral.text.lstrip("-").isdecimal() else float(numeral.text)


def dotted(term: Term) -> str:
    """`a.b` for the code `a.b`, `a.b(1)` or `a().b`."""
    if term.kind == "attr":
        return f"{dotted(term[0])}.{term.text}"
    if term.kind == "call":
        return dotted(term[0])
    return term.text if term.kind in ("name", "module") else ""


def last_name(term: Term) -> str:
    return dotted(term).rpartition(".")[2]


def positional(term: Term) -> list[Term]:
    return [part for part in term.parts[1:] if part.kind != "pair"] if term.kind == "call" else []


def keywords(term: Term) -> dict[str, Term]:
    """The named arguments of a call, or the entries of a map."""
    return {part[0].text: part[1] for part in term.parts if part.kind == "pair"}


def same_shape(one: Term, other: Term) -> bool:
    """Whether they differ, if at all, only inside their parts."""
    return (one.kind, one.text, len(one.parts)) == (other.kind, other.text, len(other.parts))


def walk(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost first."""
    seen, waiting = {term}, [term]
    while waiting:
        yield (current := waiting.pop())
        for part in () if current.kind == "large" else reversed(current.parts):
            if part not in seen:
                seen.add(part)
                waiting.append(part)


def rewrite(term: Term, rule: Callable[[Term], Term], done: dict[Term, Term]) -> Term:
    """Apply `rule` from the leaves up. `done` remembers the results, for terms that share parts."""
    waiting = [term]
    while waiting:
        current = waiting.pop()
        if current.kind == "large":
            done[current] = current
        elif unseen := [part for part in current.parts if part not in done]:
            waiting += [current, *unseen]
        elif current not in done:
            done[current] = rule(current.having([done[part] for part in current.parts]))
    return done[term]


def quoted(code: str) -> str:
    """Long code is cut. A checksum of the whole keeps different changes from reading alike."""
    if len(code) <= EXCERPT_CHARACTERS:
        return f"`{code}`"
    return f"`{code[:EXCERPT_CHARACTERS]}…` [{crc32(code.encode(errors='replace')):08x}]"
