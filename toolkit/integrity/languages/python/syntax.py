"""Turns Python into terms."""

from operator import itemgetter

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.terms import (
    NOTHING,
    NULL,
    Term,
    block,
    call,
    decorated,
    function,
    listed,
    name,
    op,
    pair,
    walk,
)
from toolkit.integrity.word_tables import by_word


def _string(reader: Reader, node: Node) -> Term:
    prefix = text_at(node.children[0]).lower().rstrip("'\"")
    pieces = [
        _interpolation(reader, piece)
        if piece.type == "interpolation"
        else Term("str", text_at(piece) if "r" in prefix else rules.unescape(text_at(piece)))
        for piece in named(node, "string_content", "interpolation")
    ]
    text = _joined(pieces)
    return op("bytes", text) if "b" in prefix else text


def _interpolation(reader: Reader, node: Node) -> Term:
    value, layout = reader.field(node, "expression"), text_at(node, "format_specifier")
    return call("format", value, Term("str", layout[1:])) if layout else value


def _joined(pieces: list[Term]) -> Term:
    if all(piece.kind == "str" for piece in pieces):
        return Term("str", "".join(piece.text for piece in pieces))
    if all(piece.is_op("bytes") for piece in pieces):
        return op("bytes", _joined([piece[0] for piece in pieces]))
    return op("format", *pieces)


def _tuple_pattern(reader: Reader, node: Node) -> Term:
    """A tuple pattern. Without a comma, the brackets only group."""
    return listed(reader.children(node)) if "," in text_at(node) else rules.first(reader, node)


def _comparison(reader: Reader, node: Node) -> Term:
    operands = reader.children(node)
    operators = [each.type for each in node.children_by_field_name("operators")]
    links = [op(*link) for link in zip(operators, operands, operands[1:], strict=False)]
    return links[0] if len(links) == 1 else op("and", *links)


def _call(reader: Reader, node: Node) -> Term:
    arguments = node.child_by_field_name("arguments")
    if arguments and arguments.type == "generator_expression":
        return Term("call", "", (reader.field(node, "function"), reader.term(arguments)))
    term = rules.invocation(reader, node)
    asserts = term.callee.text == "assertTrue" and term.arguments
    return (_as_loop(term.arguments[0], node) if asserts else None) or term


def _comprehension(reader: Reader, node: Node) -> Term:
    body, *clauses = reader.children(node)
    return Term(
        "comprehension",
        node.type.replace("generator_expression", "list_comprehension"),
        (*clauses, body),
    )


def _assert(reader: Reader, node: Node) -> Term:
    claim = rules.first(reader, node)
    return _as_loop(claim, node) or call("assert", claim)


def _as_loop(claim: Term, source: Node) -> Term | None:
    """`assert all(claim for row in rows)` as a loop that asserts each."""
    if claim.kind != "call" or claim.callee != name("all") or claim[-1].kind != "comprehension":
        return None
    *clauses, each = claim[-1].parts
    if any(clause.kind != "clause" for clause in clauses):
        return None
    loop = Term("call", "", (name("assert"), each), source)
    for clause in reversed(clauses):
        loop = Term("for", "", (*clause.parts, loop))
    return loop


def _if(reader: Reader, node: Node) -> Term:
    result = NOTHING
    for clause in reversed([node, *node.children_by_field_name("alternative")]):
        if clause.type == "else_clause":
            result = reader.field(clause, "body")
        else:
            parts = reader.field(clause, "condition"), reader.field(clause, "consequence"), result
            result = Term("if", "", parts)
    return result


def _for(reader: Reader, node: Node) -> Term:
    """A `for` loop, whose `else` is reached only if none of the loop's `break`s was."""
    loop = rules.fields("for", "left", "right", "body")(reader, node)
    if (otherwise := node.child_by_field_name("alternative")) is None:
        return loop
    target, rows, body = loop.parts
    leave = Term("jump", "break")
    tests = [each[0] for each in walk(body) if each.kind == "if" and leave in each[1].parts]
    if not tests:
        return block([loop, reader.field(otherwise, "body")])
    found = tests[0] if len(tests) == 1 else op("or", *tests)
    search = Term(
        "comprehension", "list_comprehension", (Term("clause", "", (target, rows)), found)
    )
    unbroken = Term("op", "not", [call("any", search)], node)
    return block([loop, Term("if", "", (unbroken, reader.field(otherwise, "body"), NOTHING))])


def _match(reader: Reader, node: Node) -> Term:
    subject, arms = reader.field(node, "subject"), []
    for arm in named(node.child_by_field_name("body"), "case_clause"):
        head = named(arm, "case_pattern", "if_clause")
        test = Term("op", "matches", (subject, Term("opaque", "", map(reader.term, head))), arm)
        is_default = [*map(text_at, head)] == ["_"]
        arms.append((None if is_default else test, reader.field(arm, "consequence")))
    return rules.switch(arms)


def _try(reader: Reader, node: Node) -> Term:
    catches = []
    for clause in named(node, "except_clause"):
        *caught, body = reader.children(clause)
        types = [each[0] if each.kind == "as" else each for each in caught]
        variable = next((each[1] for each in caught if each.kind == "as"), NOTHING)
        catches.append(Term("catch", "", (listed(types), body, variable), clause))
    otherwise, final = (
        block(reader.term(named(clause)[-1]) for clause in named(node, kind))
        for kind in ("else_clause", "finally_clause")
    )
    return Term("try", "", (reader.field(node, "body"), block(catches), otherwise, final))


def _function(reader: Reader, node: Node) -> Term:
    body = reader.field(node, "body")
    return function(text_at(node, "name"), reader.inside(node, "parameters"), rules.returning(body))


def _class(reader: Reader, node: Node) -> Term:
    parts = listed(reader.inside(node, "superclasses")), reader.field(node, "body"), listed(())
    return Term("class", text_at(node, "name"), parts)


def _decorated(reader: Reader, node: Node) -> Term:
    *decorators, definition = reader.children(node)
    return decorated(definition, decorators)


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
    return Term("assign", "local", rules.assignment(reader, node).parts)


RULES: dict[str, SyntaxRule] = rules.USUAL | by_word(
    {
        "module block": rules.sequence("block"),
        "expression_statement": rules.one_or_list,
        "parenthesized_expression decorator typed_parameter as_pattern_target": rules.first,
        "with_item": rules.first,
        "pass_statement": rules.ignored,
        "global_statement nonlocal_statement": rules.sequence("opaque", "shared"),
        "keyword_separator positional_separator future_import_statement": rules.ignored,
        "integer float": rules.numeral,
        "string": _string,
        "concatenated_string": lambda r, n: _joined(r.children(n)),
        "tuple_pattern": _tuple_pattern,
        "list tuple expression_list pattern_list list_pattern": rules.sequence("list"),
        "with_clause": rules.sequence("list"),
        "set": lambda r, n: op("set", *sorted(r.children(n), key=repr)),
        "dictionary": rules.sequence("map"),
        "pair": rules.fields("pair", "key", "value"),
        "keyword_argument": lambda r, n: pair(text_at(n, "name"), r.field(n, "value")),
        "default_parameter typed_default_parameter": rules.fields("default", "name", "value"),
        "list_splat list_splat_pattern": rules.sequence("spread"),
        "dictionary_splat dictionary_splat_pattern": rules.sequence("spread", "named"),
        "list_comprehension set_comprehension dictionary_comprehension": _comprehension,
        "generator_expression": _comprehension,
        "for_in_clause": rules.fields("clause", "left", "right"),
        "attribute": rules.member("object", "attribute"),
        "subscript": rules.sequence("index"),
        "call": _call,
        "conditional_expression": lambda r, n: Term(
            "choice", "", itemgetter(1, 0, 2)(r.children(n))
        ),
        "delete_statement": lambda r, n: Term("assign", "", (rules.first(r, n), NULL)),
        "await": rules.sequence("await"),
        "binary_operator boolean_operator unary_operator not_operator": rules.operation,
        "comparison_operator": _comparison,
        "assert_statement": _assert,
        "assignment augmented_assignment": _assignment,
        "if_statement": _if,
        "for_statement": _for,
        "match_statement": _match,
        "try_statement": _try,
        "with_statement": rules.sequence("with"),
        "as_pattern": rules.sequence("as"),
        "yield": rules.sequence("yield"),
        "raise_statement": rules.sequence("throw"),
        "function_definition lambda": _function,
        "class_definition": _class,
        "decorated_definition": _decorated,
        "import_statement import_from_statement": _import,
    }
)
