"""Turns Rust into terms."""

import re

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.languages.rust import macros
from toolkit.integrity.terms import (
    NOTHING,
    Term,
    block,
    call,
    declaration,
    decorated,
    dotted,
    function,
    listed,
    method_call,
    name,
    number,
    op,
    pair,
    walk,
)
from toolkit.integrity.word_tables import by_word

# A block that ends in one of these, with no semicolon, returns it.
_VALUES = ("expression", "identifier", "literal", "macro_invocation")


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
                item = decorated(item, attributes)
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
        return function("", parameters, block([statements]))

    if statements.kind == "block" and statements.parts and named(body)[-1].type.endswith(_VALUES):
        statements = block([*statements.parts[:-1], rules.returning(statements[-1])])
    return function(text_at(node, "name"), parameters, rules.returning(statements), tables)


def _module(reader: Reader, node: Node) -> Term:
    title = text_at(node, "name")
    if node.child_by_field_name("body"):
        return Term("class", title, (listed(()), reader.field(node, "body"), listed(())))
    return Term("class", title, (listed(()), block([Term("import", title)]), listed(())))


def _call(reader: Reader, node: Node) -> Term:
    term = rules.invocation(reader, node)
    if term.callee.kind != "attr":
        return term
    owner, method = term.callee[0], term.callee.text
    if method == "expect_err":
        return method_call(owner, "unwrap_err")
    panics = method == "unwrap_or_else" and name("panic!") in walk(term[-1])
    if method not in ("unwrap", "expect") and not panics:
        return term
    if owner.kind == "call" and owner.callee.kind == "attr" and owner.callee.text == "err":
        return method_call(owner.callee[0], "unwrap_err")
    return op("unwrap", owner)


def _matched(subject: Term, pattern: Node, source: Node) -> tuple[Term, Term]:
    """The test that a value fits a pattern, and the declaration of what `Some(x)` names."""
    written = macros.pattern([pattern])
    simple = re.fullmatch(r"(Some|Ok|Err)\(([a-z_]\w*)\)", written.text)
    if not simple:
        return Term("op", "matches", (subject, written), source), NOTHING
    variant, variable = simple.groups()
    test = method_call(subject, f"is_{variant.lower()}")
    inside = method_call(subject, "unwrap_err") if variant == "Err" else op("unwrap", subject)
    return Term("call", "", test.parts, source), declaration(name(variable), inside)


def _match(reader: Reader, node: Node) -> Term:
    subject, result = reader.field(node, "value"), None
    for arm in reversed(named(node.child_by_field_name("body"), "match_arm")):
        pattern = named(arm, "match_pattern")[0]
        test, declared = _matched(subject, pattern, pattern)
        body = block([declared, reader.field(arm, "value")])
        result = Term("if", "", (test, body, result)) if result else body
    return result or NOTHING


def _if(reader: Reader, node: Node) -> Term:
    choice = rules.fields("if", "condition", "consequence", "alternative")(reader, node)
    if not (conditions := named(node, "let_condition")):
        return choice
    [condition], (_, then, otherwise) = conditions, choice.parts
    test, declared = _matched(reader.field(condition, "value"), named(condition)[0], condition)
    return choice.having((test, block([declared, then]), otherwise))


def _let(reader: Reader, node: Node) -> Term:
    value, pattern = reader.field(node, "value"), node.child_by_field_name("pattern")
    if pattern and (otherwise := node.child_by_field_name("alternative")):
        test, declared = _matched(value, pattern, node)
        return block([Term("if", "", (test, NOTHING, reader.term(otherwise))), declared])
    return value if text_at(pattern) == "_" else declaration(reader.term(pattern), value)


def _field(reader: Reader, node: Node) -> Term:
    owner, key = reader.field(node, "value"), text_at(node, "field")
    if key.isdecimal():
        return Term("index", "", (owner, number(int(key))))
    return Term("attr", key, [owner])


def _unary(reader: Reader, node: Node) -> Term:
    term = rules.operation(reader, node)
    return term[0] if term.text == "*" else term


def _path(reader: Reader, node: Node) -> Term:
    """A path's name: `a::b::f` is `f` however it is imported, but `Type::new` keeps its type."""
    owner = text_at(node, "path").partition("::<")[0].rpartition("::")[2]
    title = text_at(node, "name")
    return (
        Term("attr", title, [name(owner)]) if re.match(r"[A-Z]|[iuf]\d+$", owner) else name(title)
    )


RULES: dict[str, SyntaxRule] = by_word(
    {
        "source_file block declaration_list": _items,
        "expression_statement parenthesized_expression else_clause unsafe_block": rules.first,
        "generic_function async_block": rules.first,
        "reference_expression type_cast_expression": rules.only("value"),
        "mut_pattern reference_pattern": lambda r, n: r.children(n)[-1],
        "empty_statement use_declaration": rules.ignored,
        "integer_literal float_literal": rules.numeral,
        "string_literal char_literal": rules.string,
        "raw_string_literal": lambda r, n: Term("str", "".join(map(text_at, named(n)))),
        "boolean_literal": lambda r, n: Term("const", text_at(n)),
        "array_expression tuple_expression tuple_pattern": rules.sequence("list"),
        "struct_expression": lambda r, n: Term("map", text_at(n, "name"), r.inside(n, "body")),
        "field_initializer": lambda r, n: pair(text_at(n, "field"), r.field(n, "value")),
        "shorthand_field_initializer": lambda r, n: pair(text_at(n), name(text_at(n))),
        "field_expression": _field,
        "scoped_identifier": _path,
        "index_expression": rules.sequence("index"),
        "call_expression": _call,
        "try_expression": rules.sequence("op", "unwrap"),
        "await_expression": rules.sequence("await"),
        "macro_invocation": macros.invocation,
        "macro_definition": macros.definition,
        "attribute_item inner_attribute_item": macros.attribute_item,
        "binary_expression": rules.operation,
        "unary_expression": _unary,
        "let_declaration": _let,
        "const_item static_item": rules.fields("assign", "name", "value", text="local"),
        "assignment_expression compound_assignment_expr": rules.assignment,
        "if_expression": _if,
        "let_condition": lambda r, n: op(
            "matches", r.field(n, "value"), macros.pattern(named(n)[:1])
        ),
        "match_expression": _match,
        "for_expression": rules.fields("for", "pattern", "value", "body"),
        "while_expression": rules.fields("while", "condition", "body"),
        "return_expression": rules.sequence("return"),
        "continue_expression": rules.sequence("jump", "continue"),
        "break_expression": rules.sequence("jump", "break"),
        "function_item closure_expression": _function,
        "mod_item": _module,
        "impl_item trait_item": rules.sequence("opaque"),
    }
)
