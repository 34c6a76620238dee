"""Python, with pytest and unittest."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from posixpath import basename, dirname, join

import tree_sitter_python
from tree_sitter import Node

from actors.checker.integrity.languages import grammar as g
from actors.checker.integrity.languages.grammar import Language, Reader, named, text_at
from actors.checker.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    Term,
    block,
    call,
    last_name,
    listed,
    name,
    op,
    pair,
)


def _string(reader: Reader, node: Node) -> Term:
    prefix = text_at(node.children[0]).lower().rstrip("'\"")
    pieces = [
        reader.field(piece, "expression")
        if piece.type == "interpolation"
        else Term("str", text_at(piece) if "r" in prefix else g.unescape(text_at(piece)))
        for piece in named(node, "string_content", "interpolation")
    ]
    text = _joined(pieces)
    return op("bytes", text) if "b" in prefix else text


def _joined(pieces: list[Term]) -> Term:
    if all(piece.kind == "str" for piece in pieces):
        return Term("str", "".join(piece.text for piece in pieces))
    if all(piece.is_op("bytes") for piece in pieces):
        return op("bytes", _joined([piece[0] for piece in pieces]))
    return op("format", *pieces)


def _tuple_pattern(reader: Reader, node: Node) -> Term:
    """Without a comma, the brackets only group."""
    return listed(reader.children(node)) if "," in text_at(node) else g.first(reader, node)


def _comparison(reader: Reader, node: Node) -> Term:
    operands = reader.children(node)
    operators = [each.type for each in node.children_by_field_name("operators")]
    links = [op(*link) for link in zip(operators, operands, operands[1:], strict=False)]
    return links[0] if len(links) == 1 else op("and", *links)


def _call(reader: Reader, node: Node) -> Term:
    arguments = node.child_by_field_name("arguments")
    if arguments and arguments.type == "generator_expression":
        return Term("call", "", (reader.field(node, "function"), reader.term(arguments)))
    return g.invocation(reader, node)


def _comprehension(reader: Reader, node: Node) -> Term:
    body, *clauses = reader.children(node)
    return Term(
        "comprehension",
        node.type.replace("generator_expression", "list_comprehension"),
        (*clauses, body),
    )


def _assert(reader: Reader, node: Node) -> Term:
    """`assert all(claim for row in rows)` is a loop."""
    claim = g.first(reader, node)
    if claim.kind == "call" and claim[0] == name("all") and claim[-1].kind == "comprehension":
        *clauses, each = claim[-1].parts
        if all(clause.kind == "clause" for clause in clauses):
            loop = Term("call", "", (name("assert"), each), node)
            for clause in reversed(clauses):
                loop = Term("for", "", (*clause.parts, loop))
            return loop
    return call("assert", claim)


def _if(reader: Reader, node: Node) -> Term:
    result = NOTHING
    for clause in reversed([node, *node.children_by_field_name("alternative")]):
        if clause.type == "else_clause":
            result = reader.field(clause, "body")
        else:
            parts = reader.field(clause, "condition"), reader.field(clause, "consequence"), result
            result = Term("if", "", parts)
    return result


def _try(reader: Reader, node: Node) -> Term:
    catches = []
    for clause in named(node, "except_clause"):
        *caught, body = reader.children(clause)
        types = [each[0] if each.kind == "as" else each for each in caught]
        catches.append(Term("catch", "", (listed(types), body), clause))
    otherwise, final = (
        block(reader.term(named(clause)[-1]) for clause in named(node, kind))
        for kind in ("else_clause", "finally_clause")
    )
    return Term("try", "", (reader.field(node, "body"), block(catches), otherwise, final))


def _function(reader: Reader, node: Node) -> Term:
    body = reader.field(node, "body")
    return g.function(text_at(node, "name"), reader.inside(node, "parameters"), g.returning(body))


def _class(reader: Reader, node: Node) -> Term:
    parts = listed(reader.inside(node, "superclasses")), reader.field(node, "body"), listed(())
    return Term("class", text_at(node, "name"), parts)


def _decorated(reader: Reader, node: Node) -> Term:
    *decorators, definition = reader.children(node)
    return definition.having((*definition.parts[:2], listed(decorators)))


def _import(reader: Reader, node: Node) -> Term:
    origin = text_at(node, "module_name")
    imports = [Term("import", origin)] if named(node, "wildcard_import") else []
    for each in node.children_by_field_name("name"):
        imported = text_at(each, "name") or text_at(each)
        local = name(text_at(each, "alias") or imported)
        if origin:
            imports.append(Term("import", origin, (local, name(imported))))
        else:
            imports.append(Term("import", imported, (local,)))
    return block(imports)


def _assignment(reader: Reader, node: Node) -> Term:
    return Term("assign", "local", g.assignment(reader, node).parts)


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    fixture = any(last_name(decorator) == "fixture" for decorator in function[2].parts)
    return function.text.startswith("test") and not fixture


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    if not re.fullmatch(r"test.*\.py|.*_test\.py", basename(path)):
        yield "the file is not named like a test"
    for scope in scopes:
        bases = [base for base in scope[0].parts if base != name("object")]
        if not bases and not scope.text.startswith("Test"):
            yield "its class is not named like a test"
        if not bases and any(member.text == "__init__" for member in scope[1].parts):
            yield "its class has a constructor"
        if Term("assign", "local", (name("__test__"), FALSE)) in scope[1].parts:
            yield "its class sets __test__ to False"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    relative = module.lstrip(".").replace(".", "/")
    folder = path
    while folder:
        folder = dirname(folder)
        yield join(folder, f"{relative}.py")
        yield join(folder, relative, "__init__.py")


LANGUAGE = Language(
    name="python",
    grammar=tree_sitter_python.language,
    is_test=_is_test,
    uncollected=_uncollected,
    imported_paths=_imported_paths,
    typed=False,
    rules=g.table(
        {
            "module block": g.sequence("block"),
            "expression_statement": g.one_or_list,
            "parenthesized_expression decorator typed_parameter as_pattern_target": g.first,
            "with_item": g.first,
            "pass_statement": g.ignored,
            "global_statement nonlocal_statement": g.sequence("opaque", "shared"),
            "keyword_separator positional_separator future_import_statement": g.ignored,
            "integer float": g.numeral,
            "string": _string,
            "concatenated_string": lambda r, n: _joined(r.children(n)),
            "tuple_pattern": _tuple_pattern,
            "list tuple expression_list pattern_list list_pattern": g.sequence("list"),
            "with_clause": g.sequence("list"),
            "set": lambda r, n: op("set", *sorted(r.children(n), key=repr)),
            "dictionary": g.sequence("map"),
            "pair": g.fields("pair", "key", "value"),
            "keyword_argument": lambda r, n: pair(text_at(n, "name"), r.field(n, "value")),
            "default_parameter typed_default_parameter": g.fields("default", "name", "value"),
            "list_splat list_splat_pattern": g.sequence("spread"),
            "dictionary_splat dictionary_splat_pattern": g.sequence("spread", "named"),
            "list_comprehension set_comprehension dictionary_comprehension": _comprehension,
            "generator_expression": _comprehension,
            "for_in_clause": g.fields("clause", "left", "right"),
            "attribute": g.member("object", "attribute"),
            "subscript": g.sequence("index"),
            "call": _call,
            "conditional_expression": lambda r, n: Term(
                "choice", "", itemgetter(1, 0, 2)(r.children(n))
            ),
            "delete_statement": lambda r, n: Term("assign", "", (g.first(r, n), NULL)),
            "await": g.sequence("await"),
            "binary_operator boolean_operator unary_operator not_operator": g.operation,
            "comparison_operator": _comparison,
            "assert_statement": _assert,
            "assignment augmented_assignment": _assignment,
            "if_statement": _if,
            "for_statement": g.fields("for", "left", "right", "body"),
            "while_statement": g.fields("while", "condition", "body"),
            "try_statement": _try,
            "with_statement": g.sequence("with"),
            "as_pattern": g.sequence("as"),
            "return_statement": g.sequence("return"),
            "yield": g.sequence("yield"),
            "raise_statement": g.sequence("throw"),
            "continue_statement": g.sequence("jump", "continue"),
            "break_statement": g.sequence("jump", "break"),
            "function_definition lambda": _function,
            "class_definition": _class,
            "decorated_definition": _decorated,
            "import_statement import_from_statement": _import,
        }
    ),
)
