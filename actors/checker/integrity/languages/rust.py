"""Rust, with the built-in harness, rstest and test-case."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

import tree_sitter_rust
from tree_sitter import Node

from actors.checker.integrity.languages import grammar as g
from actors.checker.integrity.languages.grammar import Language, Reader, named, text_at
from actors.checker.integrity.terms import (
    NOTHING,
    NULL,
    Term,
    block,
    call,
    dotted,
    last_name,
    listed,
    name,
    number,
    op,
    pair,
    walk,
)

_TEST_ATTRIBUTES = {"test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test"}


def _tokens(node: Node) -> Iterator[str]:
    if node.child_count == 0 or node.type.endswith("literal"):
        yield text_at(node)
    for child in () if node.type.endswith("literal") else node.children:
        if not child.is_extra and child.type != ",":
            yield from _tokens(child)


def _arguments(reader: Reader, tokens: Node | None) -> list[Term]:
    """The grammar leaves a macro's arguments as tokens, so each is parsed again on its own."""
    groups: list[list[Node]] = [[]]
    inside = tokens.children[1:-1] if tokens else []
    whole = _expressions(reader, text_at(tokens)[1:-1])
    if whole is not None:
        return whole
    for token in inside:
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
    root = reader.language.parser.parse(f"f({text}\n);".encode()).root_node
    return None if root.has_error else list(g.first(reader, root).parts[1:])


def _macro(reader: Reader, node: Node) -> Term:
    title = text_at(node, "macro").rpartition("::")[2]
    tokens = named(node)[-1]
    if "#[test]" in text_at(tokens) or "quickcheck" in title:  # These wrap ordinary functions.
        items = reader.term(reader.language.parser.parse((tokens.text or b"")[1:-1]).root_node)
        return block(
            each.having((*each.parts[:2], listed([call("test"), *each[2].parts])))
            if each.kind == "func"
            else each
            for each in items.parts
        )
    arguments = _arguments(reader, tokens)
    commas = [at for at, token in enumerate(tokens.children) if token.type == ","]
    if title in ("matches", "assert_matches") and arguments and commas:
        test = op("matches", arguments[0], _pattern(tokens.children[commas[0] + 1 : -1]))
        if test[1].text == "Some(_)":
            test = op("!=", test[0], NULL)
        return test if title == "matches" else call("assert!", test)
    return call(f"{title}!", *arguments)


def _pattern(nodes: Sequence[Node]) -> Term:
    words = (word for node in nodes if node.type != "," for word in _tokens(node))
    return Term("pattern", "".join(words))


def _attribute(reader: Reader, node: Node) -> Term:
    attribute = named(node)[0]
    arguments = _arguments(reader, attribute.child_by_field_name("arguments"))
    title = name("case") if text_at(attribute).startswith("case::") else g.first(reader, attribute)
    options = [pair(each[0].text, each[1]) if each.kind == "assign" else each for each in arguments]
    return Term("call", "", (title, *options))


def _macro_definition(reader: Reader, node: Node) -> Term:
    """A macro that asserts is not expanded: its rules and its arguments are the claim."""
    if not re.search("assert|panic", text_at(node)):
        return NOTHING
    rest = Term("spread", "", [name("arguments")])
    claim = call("assert_by_macro", Term("tokens", " ".join(_tokens(node))), rest)
    return g.function(f"{text_at(node, 'name')}!", [rest], Term("call", "", claim.parts, node))


def _items(reader: Reader, node: Node) -> Term:
    """Attributes are siblings of the item that they belong to."""
    items: list[Term] = []
    attributes: list[Term] = []
    for child in named(node):
        item = reader.term(child)
        if child.type == "inner_attribute_item":
            items.append(Term("marks", "", [item]))
        elif child.type == "attribute_item":
            attributes.append(item)
        else:
            if item.kind in ("func", "class"):
                item = item.having((*item.parts[:2], listed([*attributes, *item[2].parts])))
            elif conditions := [each for each in attributes if dotted(each) == "cfg"]:
                item = Term("if", "", (conditions[0], item, NOTHING), child)
            items.append(item)
            attributes = []
    return block(items)


def _function(reader: Reader, node: Node) -> Term:
    parameters, tables, values = [], [], None
    for each in named(node.child_by_field_name("parameters")):
        if each.type == "attribute_item":
            attribute = reader.term(each)
            values = attribute.parts[1:] if dotted(attribute) == "values" else None
            continue
        parameters.append(reader.term(each.child_by_field_name("pattern") or each))
        if values:
            tables.append(call("parametrize", Term("str", parameters[-1].text), listed(values)))
        values = None
    body = node.child_by_field_name("body")
    statements = reader.term(body)
    if statements.kind == "if":  # The same as in braces, where the grammar calls it a statement.
        return g.function("", parameters, block([statements]))

    if (
        statements.kind == "block"
        and statements.parts
        and named(body)[-1].type.endswith(
            ("expression", "identifier", "literal", "macro_invocation")
        )
    ):
        statements = block([*statements.parts[:-1], g.returning(statements[-1])])
    return g.function(text_at(node, "name"), parameters, g.returning(statements), tables)


def _module(reader: Reader, node: Node) -> Term:
    title = text_at(node, "name")
    if node.child_by_field_name("body"):
        return Term("class", title, (listed(()), reader.field(node, "body"), listed(())))
    return Term("class", title, (listed(()), block([Term("import", title)]), listed(())))


def _call(reader: Reader, node: Node) -> Term:
    term = g.invocation(reader, node)
    if term[0].kind == "attr" and term[0].text in ("unwrap", "expect"):
        return op("unwrap", term[0][0])
    return term


def _match(reader: Reader, node: Node) -> Term:
    subject, result = reader.field(node, "value"), None
    for arm in reversed(named(node.child_by_field_name("body"), "match_arm")):
        patterns, body = named(arm, "match_pattern"), reader.field(arm, "value")
        test = Term(
            "op", "matches", (subject, _pattern(patterns)), patterns[0] if patterns else arm
        )
        result = Term("if", "", (test, body, result)) if result else body
    return result or NOTHING


def _field(reader: Reader, node: Node) -> Term:
    owner, key = reader.field(node, "value"), text_at(node, "field")
    if key.isdecimal():
        return Term("index", "", (owner, number(int(key))))
    return Term("attr", key, [owner])


def _unary(reader: Reader, node: Node) -> Term:
    term = g.operation(reader, node)
    return term[0] if term.text == "*" else term


def _path(reader: Reader, node: Node) -> Term:
    """`a::b::f` is `f` however it is imported, but `Type::new` keeps its type."""
    owner = text_at(node, "path").partition("::<")[0].rpartition("::")[2]
    title = text_at(node, "name")
    return Term("attr", title, [name(owner)]) if owner[:1].isupper() else name(title)


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    return any(last_name(attribute) in _TEST_ATTRIBUTES for attribute in function[2].parts)


def _without_tests(module: Term) -> Term:
    """`mod a;` goes too: if that file holds product code, it shows there."""
    if any(item.kind == "marks" and _is_test_code(item) for item in module.parts):
        return NOTHING
    kept = []
    for item in module.parts:
        if item == NOTHING or item.kind == "import" or _is_test_code(item):
            continue
        if item.kind != "class":
            kept.append(item)
        elif (inside := _without_tests(item[1])).parts:
            kept.append(item.having((item[0], inside, item[2])))
    return block(kept)


def _only_tests(module: Term) -> Term:
    """The code under test must not be mistaken for the tests' helpers."""
    kept = []
    for item in module.parts:
        if item.kind == "class":
            whole = _is_test_code(item) or "test" in item.text
            kept.append(item if whole else item.having((item[0], _only_tests(item[1]), item[2])))
        elif item.kind == "marks" or _is_test_code(item):
            kept.append(item)
    return block(kept)


def _is_test_code(item: Term) -> bool:
    """Whether an item is compiled only for tests."""
    if item.kind == "func" and _is_test(item, ()):
        return True
    attributes = item[2].parts if item.kind in ("func", "class") else item.parts[:1]
    return any(
        each.kind == "call"
        and dotted(each) == "cfg"
        and name("test") in walk(each)
        and call("not", name("test")) not in walk(each)
        for each in attributes
    )


def _imported_paths(path: str, module: str) -> Iterator[str]:
    yield join(dirname(path), f"{module}.rs")
    yield join(dirname(path), module, "mod.rs")


LANGUAGE = Language(
    name="rust",
    grammar=tree_sitter_rust.language,
    is_test=_is_test,
    uncollected=lambda path, scopes: (),
    imported_paths=_imported_paths,
    split=lambda module: (_without_tests(module), _only_tests(module)),
    rules=g.table(
        {
            "source_file block declaration_list": _items,
            "expression_statement parenthesized_expression else_clause unsafe_block": g.first,
            "generic_function async_block": g.first,
            "reference_expression type_cast_expression": g.only("value"),
            "mut_pattern reference_pattern": lambda r, n: r.children(n)[-1],
            "empty_statement use_declaration": g.ignored,
            "integer_literal float_literal": g.numeral,
            "string_literal char_literal": g.string,
            "raw_string_literal": lambda r, n: Term("str", "".join(map(text_at, named(n)))),
            "boolean_literal": lambda r, n: Term("const", text_at(n)),
            "array_expression tuple_expression tuple_pattern": g.sequence("list"),
            "struct_expression": lambda r, n: Term("map", text_at(n, "name"), r.inside(n, "body")),
            "field_initializer": lambda r, n: pair(text_at(n, "field"), r.field(n, "value")),
            "shorthand_field_initializer": lambda r, n: pair(text_at(n), name(text_at(n))),
            "field_expression": _field,
            "scoped_identifier": _path,
            "index_expression": g.sequence("index"),
            "call_expression": _call,
            "try_expression": g.sequence("op", "unwrap"),
            "await_expression": g.sequence("await"),
            "macro_invocation": _macro,
            "macro_definition": _macro_definition,
            "attribute_item inner_attribute_item": _attribute,
            "binary_expression": g.operation,
            "unary_expression": _unary,
            "let_declaration": g.fields("assign", "pattern", "value", text="local"),
            "const_item static_item": g.fields("assign", "name", "value", text="local"),
            "assignment_expression compound_assignment_expr": g.assignment,
            "if_expression": g.fields("if", "condition", "consequence", "alternative"),
            "let_condition": lambda r, n: op(
                "matches", r.field(n, "value"), _pattern(named(n)[:1])
            ),
            "match_expression": _match,
            "for_expression": g.fields("for", "pattern", "value", "body"),
            "while_expression": g.fields("while", "condition", "body"),
            "return_expression": g.sequence("return"),
            "continue_expression": g.sequence("jump", "continue"),
            "break_expression": g.sequence("jump", "break"),
            "function_item closure_expression": _function,
            "mod_item": _module,
            "impl_item trait_item": g.sequence("opaque"),
        }
    ),
)
