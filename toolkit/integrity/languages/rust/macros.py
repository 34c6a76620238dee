"""Macros and attributes, whose arguments the grammar leaves as bare tokens."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, named, text_at
from toolkit.integrity.terms import (
    NOTHING,
    NULL,
    Term,
    block,
    call,
    decorated,
    function,
    method_call,
    name,
    op,
    pair,
)

_PLACE = re.compile(r"(?<!\{)\{([A-Za-z_]\w*|)(?=[:}])")


def _tokens(node: Node) -> Iterator[str]:
    if node.child_count == 0 or node.type.endswith("literal"):
        yield text_at(node)
    for child in () if node.type.endswith("literal") else node.children:
        if not child.is_extra and child.type != ",":
            yield from _tokens(child)


def _arguments(reader: Reader, tokens: Node | None) -> list[Term]:
    """Parsed again as those of a call: all together or, failing that, each on its own."""
    whole = _expressions(reader, text_at(tokens)[1:-1])
    if whole is not None:
        return whole
    groups: list[list[Node]] = [[]]
    for token in tokens.children[1:-1] if tokens else ():
        if token.type in (",", ";", "=>"):
            groups.append([])
        elif not token.is_extra:
            groups[-1].append(token)
    return [
        argument
        for group in filter(None, groups)
        for argument in _expressions(reader, " ".join(map(text_at, group)))
        or [Term("tokens", " ".join(word for token in group for word in _tokens(token)))]
    ]


def _expressions(reader: Reader, text: str) -> list[Term] | None:
    root = reader.tree(f"f({text}\n);")
    return None if root.has_error else list(rules.first(reader, root).parts[1:])


def invocation(reader: Reader, node: Node) -> Term:
    title = text_at(node, "macro").rpartition("::")[2]
    tokens = named(node)[-1]
    if "#[test]" in text_at(tokens) or "quickcheck" in title:  # These wrap ordinary functions.
        items = reader.term(reader.tree(text_at(tokens)[1:-1])).parts
        return block(
            decorated(each, [call("test")]) if each.kind == "func" else each for each in items
        )
    arguments = _arguments(reader, tokens)
    commas = [at for at, token in enumerate(tokens.children) if token.type == ","]
    if title in ("matches", "assert_matches") and arguments and commas:
        test = op("matches", arguments[0], pattern(tokens.children[commas[0] + 1 : -1]))
        if test[1].text == "Some(_)":
            test = op("!=", test[0], NULL)
        return test if title == "matches" else call("assert!", test)
    if title == "format":
        arguments = _spelt_out(arguments)
        if len(arguments) == 2 and arguments[0] == Term("str", "{}"):
            return method_call(arguments[1], "to_string")
    return call(f"{title}!", *arguments)


def _spelt_out(arguments: list[Term]) -> list[Term]:
    """Format arguments made explicit: `"{a:?}"` is `"{:?}", a`."""
    if not arguments or arguments[0].kind != "str":
        return arguments
    template, rest = arguments[0].text, iter(arguments[1:])
    values = [name(each) if each else next(rest, NOTHING) for each in _PLACE.findall(template)]
    return [Term("str", _PLACE.sub("{", template)), *values, *rest]


def pattern(nodes: Sequence[Node]) -> Term:
    words = (word for node in nodes if node.type != "," for word in _tokens(node))
    return Term("pattern", "".join(words))


def attribute_item(reader: Reader, node: Node) -> Term:
    inside = named(node)[0]
    arguments = _arguments(reader, inside.child_by_field_name("arguments"))
    title = name("case") if text_at(inside).startswith("case::") else rules.first(reader, inside)
    options = [pair(each[0].text, each[1]) if each.kind == "assign" else each for each in arguments]
    return Term("call", "", (title, *options))


def definition(reader: Reader, node: Node) -> Term:
    """A macro that asserts is not expanded: its rules and its arguments are the claim."""
    if not re.search("assert|panic", text_at(node)):
        return NOTHING
    rest = Term("spread", "", [name("arguments")])
    claim = call("assert_by_macro", Term("tokens", " ".join(_tokens(node))), rest)
    return function(f"{text_at(node, 'name')}!", [rest], Term("call", "", claim.parts, node))
