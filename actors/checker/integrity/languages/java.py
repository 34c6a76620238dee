"""Java, with JUnit, TestNG, AssertJ, Hamcrest and Mockito."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join
from textwrap import dedent

import tree_sitter_java
from tree_sitter import Node

from actors.checker.integrity.languages import grammar as g
from actors.checker.integrity.languages.grammar import Language, Reader, named, text_at
from actors.checker.integrity.terms import (
    NOTHING,
    Term,
    block,
    call,
    last_name,
    listed,
    name,
    pair,
)

_TEST_ANNOTATIONS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "Property"}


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
    body = g.returning(reader.field(node, "body"))
    return g.function(text_at(node, "name"), parameters, body, _modifiers(reader, node))


def _class(reader: Reader, node: Node) -> Term:
    bases, body = listed(reader.inside(node, "superclass")), reader.field(node, "body")
    return Term("class", text_at(node, "name"), (bases, body, listed(_modifiers(reader, node))))


def _member(owner: Term, title: str) -> Term:
    return name(title) if owner in (NOTHING, name("this")) else Term("attr", title, [owner])


def _invocation(reader: Reader, node: Node) -> Term:
    callee = _member(reader.field(node, "object"), text_at(node, "name"))
    return Term("call", "", (callee, *reader.inside(node, "arguments")))


def _annotation(reader: Reader, node: Node) -> Term:
    return call(text_at(node, "name").rpartition(".")[2], *reader.inside(node, "arguments"))


def _try(reader: Reader, node: Node) -> Term:
    catches = [
        Term("catch", "", (listed(types), reader.field(clause, "body")), clause)
        for clause in named(node, "catch_clause")
        for parameter in named(clause, "catch_formal_parameter")
        for types in map(reader.children, named(parameter, "catch_type"))
    ]
    body = block([*reader.inside(node, "resources"), *reader.field(node, "body").parts])
    final = block(g.first(reader, clause) for clause in named(node, "finally_clause"))
    return Term("try", "", (body, block(catches), NOTHING, final))


def _string(reader: Reader, node: Node) -> Term:
    text = text_at(node)
    return Term("str", dedent(text[3:-3]).strip()) if text[:3] == '"""' else g.string(reader, node)


def _declarators(reader: Reader, node: Node) -> Term:
    return block(map(reader.term, node.children_by_field_name("declarator")))


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    modifiers = {last_name(each) for each in function[2].parts}
    if modifiers & {"private", "static"}:
        return False
    junit3 = function.text.startswith("test") and any(
        base.text.endswith("TestCase") for scope in scopes for base in scope[0].parts
    )
    return junit3 or bool(modifiers & _TEST_ANNOTATIONS)


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    for depth, scope in enumerate(scopes):
        modifiers = {last_name(each) for each in scope[2].parts}
        if depth == 0 and not re.fullmatch(r"Test.*|.*(Tests?|TestCase)", scope.text):
            yield "its class is not named like a test"
        if depth > 0 and "Nested" not in modifiers:
            yield "its inner class is not @Nested"
        if "abstract" in modifiers:
            yield "its class is abstract"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    root = path.partition("/java/")[0]
    for class_name in (module, module.rpartition(".")[0]):
        yield f"{root}/java/{class_name.replace('.', '/')}.java"
    yield join(dirname(path), f"{module}.java")


LANGUAGE = Language(
    name="java",
    grammar=tree_sitter_java.language,
    is_test=_is_test,
    uncollected=_uncollected,
    imported_paths=_imported_paths,
    rules=g.table(
        {
            "program block class_body": g.sequence("block"),
            "expression_statement parenthesized_expression class_literal generic_type": g.first,
            "cast_expression array_creation_expression": lambda r, n: r.children(n)[-1],
            "package_declaration": g.ignored,
            "import_declaration": lambda r, n: Term("import", text_at(named(n)[0])),
            "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": g.numeral,
            "string_literal character_literal": _string,
            "array_initializer element_value_array_initializer": g.sequence("list"),
            "element_value_pair": lambda r, n: pair(text_at(n, "key"), r.field(n, "value")),
            "annotation marker_annotation": _annotation,
            "field_access": lambda r, n: _member(r.field(n, "object"), text_at(n, "field")),
            "array_access": g.fields("index", "array", "index"),
            "method_invocation": _invocation,
            "object_creation_expression": lambda r, n: Term(
                "call", "", (r.field(n, "type"), *r.inside(n, "arguments"))
            ),
            "binary_expression unary_expression": g.operation,
            "instanceof_expression": g.fields("op", "left", "right", text="instanceof"),
            "ternary_expression": g.sequence("choice"),
            "assert_statement": lambda r, n: call("assert", g.first(r, n)),
            "local_variable_declaration field_declaration": _declarators,
            "variable_declarator resource": g.fields("assign", "name", "value", text="local"),
            "update_expression": g.increment,
            "assignment_expression": g.assignment,
            "if_statement": g.fields("if", "condition", "consequence", "alternative"),
            "enhanced_for_statement": g.fields("for", "name", "value", "body"),
            "for_statement": lambda r, n: g.counting_loop(
                r.field(n, "init"),
                r.field(n, "condition"),
                r.field(n, "update"),
                r.field(n, "body"),
            ),
            "while_statement": g.fields("while", "condition", "body"),
            "try_statement try_with_resources_statement": _try,
            "return_statement": g.sequence("return"),
            "throw_statement": g.sequence("throw"),
            "continue_statement": g.sequence("jump", "continue"),
            "method_declaration lambda_expression": _method,
            "spread_parameter": lambda r, n: Term("spread", "", [r.children(n)[-1][0]]),
            "class_declaration": _class,
        }
    ),
)
