"""Turns Go into terms."""

import re
from collections.abc import Mapping

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    Term,
    block,
    call,
    function,
    listed,
    name,
    number,
    op,
    pair,
)
from toolkit.integrity.word_tables import by_word

_EMPTY_STRUCT = re.compile(r"[\w.]+\{\}")
_OUTPUT = re.compile(r"// *(?:Unordered o|O)utput:(.*)", re.DOTALL)
# Any other type's zero is written as nil.
_ZEROS = by_word(
    {
        "string": Term("str"),
        "bool": FALSE,
        "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 byte rune float32 float64 "
        "time.Duration": number(0),
    }
)


def _file(reader: Reader, node: Node) -> Term:
    for declaration in named(node, "type_declaration"):
        _types(reader, declaration)
    constraints = [
        Term("call", "", (name("go:build"), Term("str", found[1].strip())), comment)
        for comment in named(node, "comment")
        if (found := re.match(r"//(?:go:| ?\+)build (.*)", text_at(comment)))
    ]
    return block([Term("marks", "", constraints[:1]), *reader.children(node)])


def _package(reader: Reader, node: Node) -> Term:
    """The package clause as an import, since `p.F` in `p_test` is `F` in `p`."""
    title = text_at(named(node)[0])
    tested = title.removesuffix("_test")
    # The functions of ioutil have moved to io and os.
    unqualified = ["ioutil", "io", "os", *([tested] if tested != title else [])]
    return block(Term("import", each, [name(each)]) for each in unqualified)


def _types(reader: Reader, node: Node) -> Term:
    for each in named(node, "type_spec"):
        if declared := each.child_by_field_name("type"):
            reader.structs[text_at(each, "name")] = declared
    return NOTHING


def _literal(reader: Reader, node: Node, kind: Node | None = None) -> Term:
    """A composite literal. The rows of a table leave out their type and often their keys."""
    if node.type == "literal_element":
        node = named(node)[0]
    if node.type == "composite_literal":
        node, kind = named(node)[-1], node.child_by_field_name("type")
    if node.type != "literal_value":
        return reader.term(node)
    kind = reader.structs.get(text_at(kind).lstrip("*"), kind)
    if columns := _columns(kind):
        return Term("map", "", _fields(reader, node, columns), node)
    element = kind and (kind.child_by_field_name("element") or kind.child_by_field_name("value"))
    entries = []
    for each in named(node):
        if each.type != "keyed_element":
            entries.append(_literal(reader, each, element))
            continue
        key, value = _literal(reader, named(each)[0]), _literal(reader, named(each)[-1], element)
        is_field = key.kind == "name" and not element
        entries.append(Term("pair", "", (Term("str", key.text) if is_field else key, value), each))
    return Term("map" if any(e.kind == "pair" for e in entries) else "list", "", entries, node)


def _columns(kind: Node | None) -> dict[str, Node | None]:
    """The type of each field, if this is a struct."""
    return {
        text_at(column): field.child_by_field_name("type")
        for field in (named(named(kind)[0]) if kind and kind.type == "struct_type" else ())
        for column in field.children_by_field_name("name")
    }


def _fields(reader: Reader, node: Node, columns: Mapping[str, Node | None]) -> list[Term]:
    """Every field of a struct, with the zero of its type where it is left out."""
    entries = {key: pair(key, _ZEROS.get(text_at(kind), NULL)) for key, kind in columns.items()}
    order = iter(columns)
    for each in named(node):
        keyed = each.type == "keyed_element"
        key = text_at(named(each)[0]) if keyed else next(order, "")
        written = named(each)[-1] if keyed else each
        if not _EMPTY_STRUCT.fullmatch(text_at(written)):
            value = _literal(reader, written, columns.get(key))
            entries[key] = Term("pair", "", (Term("str", key), value), each)
    return list(entries.values())


def _parameters(node: Node) -> list[Term]:
    return [
        Term("spread", "", [name(text_at(each))])
        if declaration.type.startswith("variadic")
        else name(text_at(each))
        for declaration in named(node.child_by_field_name("parameters"))
        for each in declaration.children_by_field_name("name")
    ]


def _function(reader: Reader, node: Node) -> Term:
    title = text_at(node, "name")
    body = reader.field(node, "body")
    if title.startswith("Example") and (output := _OUTPUT.search(text_at(node))):
        expected = Term("str", " ".join(output[1].replace("//", " ").split()))
        claim = call("assert_output", Term("opaque", "", [body]), expected)
        return function(title, (), Term("call", "", claim.parts, node), [name("example")])
    # Only a testify suite's methods matter: others would be mistaken for helpers.
    if node.type == "method_declaration" and not title.startswith(("Test", "SetupTest")):
        return NOTHING
    return function(title, _parameters(node), body)


def _declaration(reader: Reader, node: Node) -> Term:
    names = [name(text_at(each)) for each in node.children_by_field_name("name") if each.is_named]
    target = names[0] if len(names) == 1 else listed(names)
    return Term("assign", "local", (target, reader.field(node, "value")))


def _if(reader: Reader, node: Node) -> Term:
    choice = rules.fields("if", "condition", "consequence", "alternative")(reader, node)
    return block([reader.field(node, "initializer"), choice])


def _switch(reader: Reader, node: Node) -> Term:
    subject = reader.field(node, "value")
    result = block(t for default in named(node, "default_case") for t in reader.children(default))
    for case in reversed(named(node, "expression_case")):
        test, *body = reader.children(case)
        test = test if subject == NOTHING else op("==", subject, test)
        result = Term("if", "", (test, block(body), result), case)
    return block([reader.field(node, "initializer"), result])


def _for(reader: Reader, node: Node) -> Term:
    head, body = named(node)[0], reader.field(node, "body")
    if head.type == "range_clause":
        rows = reader.field(head, "right")
        entries = Term("call", "", call("indexed", rows).parts, rows.source)
        return Term("for", "", (listed(reader.inside(head, "left")), entries, body))
    if head.type == "for_clause":
        return rules.counting_loop(reader, head, body, "initializer", "condition", "update")
    return Term("while", "", (NOTHING if head.type == "block" else reader.term(head), body))


def _unary(reader: Reader, node: Node) -> Term:
    term = rules.operation(reader, node)
    if term.text == "&" and term[0].kind == "name":
        return Term("address", "", term.parts)
    return term[0] if term.text in ("&", "*") else term


RULES: dict[str, SyntaxRule] = rules.USUAL | by_word(
    {
        "source_file": _file,
        "block statement_list var_declaration const_declaration": rules.sequence("block"),
        "var_spec_list": rules.sequence("block"),
        "expression_statement parenthesized_expression defer_statement": rules.first,
        "import_declaration": rules.ignored,
        "package_clause": _package,
        "type_declaration": _types,
        "int_literal float_literal": rules.numeral,
        "interpreted_string_literal raw_string_literal rune_literal": rules.string,
        "expression_list": rules.one_or_list,
        "composite_literal": _literal,
        "variadic_argument": rules.sequence("spread"),
        "selector_expression": rules.member("operand", "field"),
        "index_expression": rules.fields("index", "operand", "index"),
        "call_expression": rules.invocation,
        "binary_expression": rules.operation,
        "unary_expression": _unary,
        "short_var_declaration": rules.fields("assign", "left", "right", text="local"),
        "var_spec const_spec": _declaration,
        "inc_statement dec_statement": rules.increment,
        "assignment_statement": rules.assignment,
        "if_statement": _if,
        "expression_switch_statement": _switch,
        "for_statement": _for,
        "go_statement": rules.sequence("detached"),
        "function_declaration method_declaration func_literal": _function,
    }
)
