"""Turns JavaScript and TypeScript into terms."""

from tree_sitter import Node

from toolkit.integrity.languages import rules
from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.terms import (
    TRUE,
    Term,
    block,
    declaration,
    dotted,
    function,
    listed,
    name,
    op,
    pair,
)
from toolkit.integrity.word_tables import by_word


def _template(reader: Reader, node: Node) -> Term:
    if not named(node, "template_substitution"):
        return Term("str", rules.unescape(text_at(node)[1:-1]))
    return op("format", *reader.children(node))


def _call(reader: Reader, node: Node) -> Term:
    arguments = node.child_by_field_name("arguments")
    if arguments is None or arguments.type != "template_string":
        return rules.invocation(reader, node)
    callee, template = reader.field(node, "function"), reader.term(arguments)
    if callee.text == "each" and template.parts:
        heading = [column.strip() for column in template[0].text.split("|")]
        cells = [rules.first(reader, cell) for cell in named(arguments, "template_substitution")]
        template = listed(
            Term("map", "", map(pair, heading, cells[start : start + len(heading)]))
            for start in range(0, len(cells), len(heading))
        )
    return Term("call", "", (callee, template))


def _operation(reader: Reader, node: Node) -> Term:
    term = rules.operation(reader, node)
    return op(f"loose{term.text}", *term.parts) if term.text in ("==", "!=") else term


def _function(reader: Reader, node: Node) -> Term:
    single = node.child_by_field_name("parameter")
    parameters = [reader.term(single)] if single else reader.inside(node, "parameters")
    title = text_at(node, "name") if node.type.endswith("declaration") else ""
    declared = function(title, parameters, rules.returning(reader.field(node, "body")))
    return pair(text_at(node, "name"), declared) if node.type == "method_definition" else declared


def _pair(reader: Reader, node: Node) -> Term:
    key, value = reader.field(node, "key"), reader.field(node, "value")
    return pair(key.text, value) if key.kind in ("name", "num") else Term("pair", "", (key, value))


def _declarator(reader: Reader, node: Node) -> Term:
    target, value = reader.field(node, "name"), reader.field(node, "value")
    required = value[0] if value.kind in ("attr", "await") else value
    if required.kind != "call" or required[0] not in (name("require"), name("import")):
        return declaration(target, value)
    module = required[-1].text
    if target.kind == "map":
        entries = [entry for entry in target.parts if entry.kind == "pair"]
        return block(Term("import", module, (entry[1], name(entry[0].text))) for entry in entries)
    if value.kind == "attr":
        return Term("import", module, (target, name(value.text)))
    return Term("import", module, (target,))


def _import(reader: Reader, node: Node) -> Term:
    module = reader.field(node, "source").text
    imports = [Term("import", module)]
    for each in (part for clause in named(node, "import_clause") for part in named(clause)):
        if each.type != "named_imports":
            imports.append(Term("import", module, [name(text_at(each).split()[-1])]))
        for item in named(each, "import_specifier"):
            original = text_at(item, "name")
            local = text_at(item, "alias") or original
            imports.append(Term("import", module, (name(local), name(original))))
    return block(imports)


def _try(reader: Reader, node: Node) -> Term:
    catches = [
        Term(
            "catch",
            "",
            (listed(()), reader.field(clause, "body"), reader.field(clause, "parameter")),
            clause,
        )
        for clause in named(node, "catch_clause")
    ]
    parts = reader.field(node, "body"), block(catches), block(()), reader.field(node, "finalizer")
    return Term("try", "", parts)


def _switch(reader: Reader, node: Node) -> Term:
    subject, arms = reader.field(node, "value"), []
    for arm in named(node.child_by_field_name("body")):
        label = arm.child_by_field_name("value")
        test = Term("op", "==", (subject, reader.term(label)), arm) if label else None
        arms.append((test, block(map(reader.term, arm.children_by_field_name("body")))))
    return rules.switch(arms)


def _jsx_attribute(reader: Reader, node: Node) -> Term:
    title, *value = named(node)
    return pair(text_at(title), reader.term(value[0]) if value else TRUE)


def _regex(reader: Reader, node: Node) -> Term:
    """A regular expression, with those of its flags that let it match more."""
    flags = sorted(set(text_at(node, "flags")) & set("ims"))
    return op(
        "regex", Term("str", text_at(node, "pattern")), *(Term("str", each) for each in flags)
    )


def _parameter(reader: Reader, node: Node) -> Term:
    if node.child_by_field_name("value"):
        return rules.fields("default", "pattern", "value")(reader, node)
    return reader.field(node, "pattern")


def _member(reader: Reader, node: Node) -> Term:
    term = rules.member("object", "property")(reader, node)
    return name(term.text) if dotted(term[0]) in ("global", "globalThis") else term


def _subscript(reader: Reader, node: Node) -> Term:
    owner, key = reader.field(node, "object"), reader.field(node, "index")
    return Term("attr", key.text, [owner]) if key.kind == "str" else Term("index", "", (owner, key))


RULES: dict[str, SyntaxRule] = rules.USUAL | by_word(
    {
        "program statement_block lexical_declaration variable_declaration": rules.sequence("block"),
        "export_statement": rules.sequence("block"),
        "expression_statement parenthesized_expression else_clause as_expression": rules.first,
        "satisfies_expression non_null_expression template_substitution": rules.first,
        "type_assertion": lambda r, n: r.children(n)[-1],
        "empty_statement type_alias_declaration interface_declaration": rules.ignored,
        "number": rules.numeral,
        "string": rules.string,
        "string_fragment escape_sequence": lambda r, n: Term("str", rules.unescape(text_at(n))),
        "jsx_text": lambda r, n: Term("str", " ".join(text_at(n).split())),
        "jsx_attribute": _jsx_attribute,
        "jsx_expression": rules.first,
        "template_string": _template,
        "regex": _regex,
        "array array_pattern": rules.sequence("list"),
        "object object_pattern": rules.sequence("map"),
        "pair pair_pattern": _pair,
        "shorthand_property_identifier shorthand_property_identifier_pattern": (
            lambda r, n: pair(text_at(n), name(text_at(n)))
        ),
        "spread_element rest_pattern": rules.sequence("spread"),
        "assignment_pattern": rules.fields("default", "left", "right"),
        "required_parameter optional_parameter": _parameter,
        "member_expression": _member,
        "subscript_expression": _subscript,
        "call_expression": _call,
        "new_expression": lambda r, n: Term(
            "call", "", (r.field(n, "constructor"), *r.inside(n, "arguments"))
        ),
        "await_expression": rules.sequence("await"),
        "binary_expression unary_expression": _operation,
        "variable_declarator": _declarator,
        "assignment_expression augmented_assignment_expression": rules.assignment,
        "for_in_statement": rules.fields("for", "left", "right", "body"),
        "for_statement": lambda r, n: rules.counting_loop(
            r, n, r.field(n, "body"), "initializer", "condition", "increment"
        ),
        "try_statement": _try,
        "finally_clause": rules.only("body"),
        "switch_statement": _switch,
        "arrow_function function_expression function_declaration method_definition": _function,
        "generator_function generator_function_declaration": _function,
        "class_declaration": lambda r, n: Term("class", text_at(n, "name"), [block(())] * 3),
        "import_statement": _import,
    }
)
