"""Turns Java into terms."""

from textwrap import dedent

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.terms import (
    NOTHING,
    Term,
    attribute,
    block,
    call,
    declaration,
    dotted,
    function,
    listed,
    method_call,
    name,
    pair,
)
from toolkit.integrity.word_tables import by_word


def _modifiers(reader: Reader, node: Node) -> list[Term]:
    return [
        reader.term(each)
        for modifiers in named(node, "modifiers")
        for each in modifiers.children
        if not each.is_extra
    ]


def _method(reader: Reader, node: Node) -> Term:
    declared = node.child_by_field_name("parameters")
    parameters = [
        reader.term(each.child_by_field_name("name") or each)
        for each in ([declared] if declared and declared.type == "identifier" else named(declared))
    ]
    body = rules.returning(reader.field(node, "body"))
    return function(text_at(node, "name"), parameters, body, _modifiers(reader, node))


def _class(reader: Reader, node: Node) -> Term:
    bases, body = listed(reader.inside(node, "superclass")), reader.field(node, "body")
    return Term("class", text_at(node, "name"), (bases, body, listed(_modifiers(reader, node))))


def _member(owner: Term, title: str) -> Term:
    return name(title) if owner in (NOTHING, name("this")) else Term("attr", title, [owner])


def _invocation(reader: Reader, node: Node) -> Term:
    callee = _member(reader.field(node, "object"), text_at(node, "name"))
    given = reader.inside(node, "arguments")
    if dotted(callee).endswith("assertThatExceptionOfType.isThrownBy"):
        return method_call(call("assertThatThrownBy", *given), "isInstanceOf", *callee[0].arguments)
    return Term("call", "", (callee, *given))


def _annotation(reader: Reader, node: Node) -> Term:
    return call(text_at(node, "name").rpartition(".")[2], *reader.inside(node, "arguments"))


def _try(reader: Reader, node: Node) -> Term:
    catches = [
        Term(
            "catch",
            "",
            (listed(types), reader.field(clause, "body"), reader.field(parameter, "name")),
            clause,
        )
        for clause in named(node, "catch_clause")
        for parameter in named(clause, "catch_formal_parameter")
        for types in map(reader.children, named(parameter, "catch_type"))
    ]
    body = block([*reader.inside(node, "resources"), *reader.field(node, "body").parts])
    final = block(rules.first(reader, clause) for clause in named(node, "finally_clause"))
    return Term("try", "", (body, block(catches), NOTHING, final))


def _string(reader: Reader, node: Node) -> Term:
    text = text_at(node)
    return (
        Term("str", dedent(text[3:-3]).strip()) if text[:3] == '"""' else rules.string(reader, node)
    )


def _declarators(reader: Reader, node: Node) -> Term:
    declared = [*map(reader.term, node.children_by_field_name("declarator"))]
    if call("Mock") in _modifiers(reader, node):
        double = Term("call", "", call("mock", reader.field(node, "type")).parts, node)
        declared = [declaration(each[0], double) for each in declared]
    return block(declared)


def _reference(reader: Reader, node: Node) -> Term:
    """A method reference: `Book::title` is `book -> book.title()`, and `this::f` its method."""
    owner, title = rules.first(reader, node), text_at(node.children[-1])
    if owner == name("this"):
        return name(title)
    if title == "new":
        return attribute(owner, title)
    if not owner.text[:1].isupper():
        return function("", (), rules.returning(method_call(owner, title)))
    return function("", [name("it")], rules.returning(method_call(name("it"), title)))


def _switch(reader: Reader, node: Node) -> Term:
    subject, arms = reader.field(node, "condition"), []
    for arm in named(node.child_by_field_name("body")):
        heads = named(arm, "switch_label")
        labels = [each for head in heads for each in reader.children(head)]
        test = Term("op", "in", (subject, listed(labels)), heads[0]) if labels else None
        arms.append((test, block(reader.term(each) for each in named(arm) if each not in heads)))
    return rules.switch(arms)


RULES: dict[str, SyntaxRule] = rules.USUAL | by_word(
    {
        "program block class_body": rules.sequence("block"),
        "expression_statement parenthesized_expression class_literal generic_type": rules.first,
        "cast_expression array_creation_expression": lambda r, n: r.children(n)[-1],
        "package_declaration": rules.ignored,
        "import_declaration": lambda r, n: Term("import", text_at(named(n)[0])),
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": rules.numeral,
        "string_literal character_literal": _string,
        "array_initializer element_value_array_initializer": rules.sequence("list"),
        "element_value_pair": lambda r, n: pair(text_at(n, "key"), r.field(n, "value")),
        "annotation marker_annotation": _annotation,
        "field_access": lambda r, n: _member(r.field(n, "object"), text_at(n, "field")),
        "array_access": rules.fields("index", "array", "index"),
        "method_invocation": _invocation,
        "object_creation_expression": lambda r, n: Term(
            "call", "", (r.field(n, "type"), *r.inside(n, "arguments"))
        ),
        "binary_expression unary_expression": rules.operation,
        "instanceof_expression": rules.fields("op", "left", "right", text="instanceof"),
        "assert_statement": lambda r, n: call("assert", rules.first(r, n)),
        "local_variable_declaration field_declaration": _declarators,
        "variable_declarator resource": rules.fields("assign", "name", "value", text="local"),
        "assignment_expression": rules.assignment,
        "enhanced_for_statement": rules.fields("for", "name", "value", "body"),
        "for_statement": lambda r, n: rules.counting_loop(
            r, n, r.field(n, "body"), "init", "condition", "update"
        ),
        "try_statement try_with_resources_statement": _try,
        "switch_expression": _switch,
        "method_reference": _reference,
        "method_declaration lambda_expression": _method,
        "spread_parameter": lambda r, n: Term("spread", "", [r.children(n)[-1][0]]),
        "class_declaration": _class,
    }
)
