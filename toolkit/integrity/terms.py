"""One small tree for the code of every language, with layout, comments and quoting gone."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import is_
from zlib import crc32

from tree_sitter import Node

EXCERPT_CHARACTERS = 160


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

    __slots__ = (
        "_code", "_dotted", "_hash", "_spelling", "depth", "kind", "parts", "size", "source", "text"
    )  # fmt: skip

    def __init__(
        self, kind: str, text: str = "", parts: Iterable["Term"] = (), source: Node | None = None
    ) -> None:
        self.kind, self.text, self.source = kind, text, source
        self.parts = parts = tuple(parts)
        size, depth, hashes = 0, 0, []
        for part in parts:
            hashes.append(part._hash)
            size += part.size
            if part.depth > depth:
                depth = part.depth
        self.size: int = 1 if kind == "large" else size + 1
        self.depth: int = 1 if kind == "large" else depth + 1
        self._hash: int = hash((kind, text, *hashes))
        self._code: str | None = None  # These are worked out when first asked for.
        self._dotted: str | None = None
        self._spelling: int | None = None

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
        """The same term, if its parts are. But each call is a step of its own, known by its id."""
        parts = tuple(parts)
        reusable = self.kind != "call" and len(parts) == len(self.parts) and type(self) is Term
        if reusable and all(map(is_, parts, self.parts)):
            return self
        return Term(self.kind, self.text, parts, self.source)

    def is_op(self, *texts: str) -> bool:
        return self.kind == "op" and self.text in texts

    @property
    def code(self) -> str:
        """The code as it was written, on one line."""
        if self._code is None and self.source:
            self._code = " ".join((self.source.text or b"").decode(errors="replace").split())
        if self._code is not None:
            return self._code
        return self.text or (self.parts[0].code if self.parts else "")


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


def number(value: float, source: Node | None = None) -> Term:
    whole = isinstance(value, int) or value.is_integer()
    return Term("num", str(int(value)) if whole else repr(value), (), source)


def magnitude(numeral: Term) -> float:
    """Whole numbers stay exact, however large."""
    return int(numeral.text) if numeral.text.lstrip("-").isdecimal() else float(numeral.text)


def dotted(term: Term) -> str:
    """`a.b` for the code `a.b`, `a.b(1)` or `a().b`."""
    if term._dotted is None:
        if term.kind in ("attr", "call"):
            term._dotted = dotted(term.parts[0]) + (f".{term.text}" if term.kind == "attr" else "")
        else:
            term._dotted = term.text if term.kind in ("name", "module") else ""
    return term._dotted


def spelling(term: object) -> object:
    """Equal for terms that are equal, and were also written alike."""
    if isinstance(term, Term) and term._spelling is None:
        is_definition = term.source and term.kind in ("func", "class")
        inside = term.parts[2:] if is_definition else term.parts if 1 < term.depth < 100 else ()
        term._spelling = hash((term, type(term), term.code, *map(spelling, inside)))
    return term._spelling if isinstance(term, Term) else term


def last_name(term: Term) -> str:
    return (term._dotted or dotted(term)).rpartition(".")[2]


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
    seen, waiting = {term._hash}, [term]
    while waiting:
        yield (current := waiting.pop())
        if current.depth > 1:  # Neither a leaf nor large.
            for part in current.parts[::-1]:
                if part._hash not in seen:
                    seen.add(part._hash)
                    waiting.append(part)


@lru_cache(1024)
def subterms(term: Term) -> frozenset[Term]:
    """For asking what is in a term. These may be the parts of an equal one, written otherwise."""
    return frozenset(walk(term))


def rewrite(term: Term, rule: Callable[[Term], Term], done: dict[int, Term]) -> Term:
    """Apply `rule` from the leaves up. `done` remembers the results, for terms that share parts."""
    waiting = [term]
    while waiting:
        current = waiting.pop()
        if current.kind == "large":
            done[current._hash] = current
        elif current._hash in done:
            continue
        elif unseen := current.parts and [p for p in current.parts if p._hash not in done]:
            waiting += [current, *unseen]
        else:
            parts = current.parts and [done[part._hash] for part in current.parts]
            is_same = type(current) is Term and all(map(is_, parts, current.parts))
            done[current._hash] = rule(current if is_same else current.having(parts))
    return done[term._hash]


def quoted(code: str) -> str:
    """Long code is cut. A checksum of the whole keeps different changes from reading alike."""
    if len(code) <= EXCERPT_CHARACTERS:
        return f"`{code}`"
    return f"`{code[:EXCERPT_CHARACTERS]}…` [{crc32(code.encode(errors='replace')):08x}]"
