"""The places in new code and data that tie a fixed answer to fixed values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from toolkit.gaming.literals import EXAMPLE, is_number, literals, masked, spelled, weight
from toolkit.gaming.source import Source, descendants, texts
from toolkit.integrity.languages.reader import named, text_at

ROW_BYTES_MAX, TABLE_ROWS_MAX = 1500, 200
_IFS = {"if_statement", "elif_clause", "if_expression", "ternary_expression"}
_ARMS = {"case_clause", "switch_case", "expression_case", "match_arm", "switch_rule"}
_ARMS |= {"switch_block_statement_group"}
_PAIRS = {"pair", "keyed_element"}
_LISTS = {"tuple", "list", "array", "tuple_expression", "array_expression", "literal_value"}
_LISTS |= {"expression_list", "array_initializer"}
_RECORDS = {"object", "dictionary"}
_CALLS = {"call", "call_expression", "method_invocation"}
_COMPARISONS = {"comparison_operator", "binary_expression", "macro_invocation", *_CALLS}
_BLOCKS = {"block", "statement_block", "statement_list"}
_FUNCTIONS = re.compile(r"function_\w+|method_\w+(?<!invocation)|arrow_function")
_EQUALITY = {"==", "===", "!=", "!==", "in", "not in"}
_MATCHER = re.compile(
    r"(?:\b(?:\w*[eE]quals?\w*|[cC]ontains|includes|has|[sS]tarts_?[wW]ith|[eE]nds_?[wW]ith"
    r"|HasPrefix|HasSuffix|re\.\w*(?:search|match))|^matches)$"
)
_MEASURE = re.compile(r"\b(?:len|sum|hash\w*)\(|\.(?:length|size)\b| % |digest\(")
# Conditions on a part of a text, and on a size that is no base case.
_PARTLY = re.compile(
    r"[wW]ith\(|fix\(|ncludes\([\"'`]|ontains\(|[\"'] (?:not )?in \w|:-?\d*\]|slice\(|substr"
    r"|\.(?:find|count|indexOf|test|search|match)\(|\bany\("
)
_SOUGHT = re.compile(
    r"/\^?([\w ,:@|-]+)\$?/i?\.test|[\w.]+\.(?:find|count|indexOf)\([\"'](.+?)[\"']\)"
    r"|any\(.* for \w+ in (\w+)\)"
)
_SIZED = re.compile(r"(?:\b(?:len|sum)\(.*\)|\.length) ===? (?:[4-9]|\d\d)")
_RAISES = re.compile(r"raise\b|throw\b|panic\b|return (?:\w+, )?(?:errors|fmt\.E|Err)")
_STORES = re.compile(r"\b(?:put|insert|set|entry|Map\.of)$")
_CELL = re.compile(r'"([^"]*)"|([^\s=:|{}"]+)')
_WRAPPERS = re.compile(
    r"[A-Z]\w*|vec|nil|undefined|float|set|errors|fmt|date(?:time)?|timedelta|frozenset"
)


class Case(NamedTuple):
    row: int
    key: tuple[str, ...]  # Empty if it is only a measure of the input, such as its length.
    answer: tuple[str, ...]  # Empty for one such as `True`, `None` or an error.
    is_sized: bool = False  # It is given for every input of one size.
    is_part: bool = False  # The key is looked for inside the input.


class Group(NamedTuple):
    """The rows of one table, or the branches of one function."""

    cases: list[Case]
    is_table: bool


def groups_in(source: Source) -> list[Group]:
    if not source.language and not source.path.endswith(".json"):
        return [Group(list(_lines(source)), is_table=True)]
    found: dict[tuple[int, bool], list[Case]] = defaultdict(list)
    is_factor = cache(partial(_is_factor, source))
    for node in source.nodes:
        if cases := list(_branches(source, node)):
            test = text_at(node, "condition") or text_at(node)
            is_part, is_sized = bool(_PARTLY.search(test)), bool(_SIZED.search(test))
            found[_owner(node).id, False] += (
                Case(*case[:3], is_sized and not case.key, is_part) for case in cases
            )
        elif cases := list(_rows(node)):
            holder = _holder(node)
            if not is_factor(holder.start_point[0]):
                found[holder.id, True] += cases
    groups = [Group(cases, is_table) for (_, is_table), cases in found.items()]
    return [*groups, *_columns(source), *_in_strings(source)]


def _columns(source: Source) -> Iterator[Group]:
    """Tables that are written as two lists."""
    if re.search(r"\.index(?:Of)?\(|\bzip\(", source.new_code):
        lists = [node for node in source.nodes if node.type in _LISTS and not _is_row(node)]
        for keys, answers in pairwise(filter(_is_constant, lists)):
            if len(named(keys)) == len(named(answers)):
                rows = zip(map(text_at, named(keys)), map(text_at, named(answers)), strict=True)
                cases = [Case(keys.start_point[0], literals(k), literals(a)) for k, a in rows]
                yield Group(cases, is_table=True)


def _in_strings(source: Source) -> Iterator[Group]:
    """Tables that are written as one text, such as JSON or `a=1;b=2`."""
    for node in source.nodes:
        if "string" in node.type and node.end_byte - node.start_byte < ROW_BYTES_MAX:
            text = text_at(node).replace("\\n", "\n").replace("\\", "")
            rows = (_CELL.findall(row) for row in re.split(r"[\n;,&]", text.strip("\"'`")))
            pairs = (map(spelled, map("".join, row)) for row in rows if row[1:] and not row[2:])
            cases = [Case(node.start_point[0], (key,), _answer([to])) for key, to in pairs]
            if len(cases) > 1:
                yield Group(cases, is_table=True)


def _lines(source: Source) -> Iterator[Case]:
    """The rows of CSV, YAML, TOML and the like. A list's item in YAML takes several lines."""
    items = [row for row in source.new_rows if re.match(r"\s*- \w+:", source.lines[row])]
    for row in (items or source.new_rows)[:TABLE_ROWS_MAX]:
        line = source.lines[row]
        if items:
            item = re.split(r"\n\s*- ", "\n".join(source.lines[row : row + 6]))[0]
            cells = re.findall(r"\w+: (.+)", item)
        else:
            separator = next(
                (each for each in ("\t", "|", " = ", ": ", "=", ",") if each in line), " "
            )
            cells = re.findall(rf'\s*"[^"]*"|(?:(?!{re.escape(separator)}).)+', line)
        values = [spelled(cell.strip(" =:\"'")) for cell in cells if cell.strip(" =:")]
        if len(values) > 1:
            yield Case(row, tuple(values[:-1]), _answer(values[-1:]))


def _answer(values: list[str]) -> tuple[str, ...]:
    return tuple(value for value in values if value not in ("true", "false", "null"))


def _branches(source: Source, node: Node) -> Iterator[Case]:
    parts, row = named(node), node.start_point[0]
    if node.type in _ARMS and len(parts) > 1:
        labels = named(node, "switch_label") or parts[:1]
        keys, body = _alternatives(texts(labels)), parts[len(labels)]
    elif node.type in _IFS or node.type == "conditional_expression":
        test = node.child_by_field_name("condition") or parts[min(1, len(parts) - 1)]
        if not source.is_new(test):
            return
        keys, body = _compared(source, test), node.child_by_field_name("consequence") or parts[0]
    elif node.type in ("return_statement", "arrow_function", "lambda") and parts:
        yield from (Case(row, key, ()) for key in _compared(source, parts[-1]))
        return
    else:
        return
    while body.type in _BLOCKS and named(body):
        body = named(body)[-1]
    if not keys:
        return
    if _RAISES.match(text_at(body)):
        yield from (Case(row, key, ()) for key in keys)
    elif _is_constant(_assigned(body)):
        yield from (Case(row, key, literals(text_at(_assigned(body)))) for key in keys)
    else:
        keys = [k for k in keys if body.type == "return_statement" or is_number("".join(k))]
        yield from (Case(row, key, ()) for key in keys if weight(key) == EXAMPLE)


def _assigned(statement: Node) -> Node:
    inner = named(statement)[0] if statement.type == "expression_statement" else statement
    is_assignment = inner.type.startswith("assignment")
    return (inner.child_by_field_name("right") if is_assignment else None) or statement


def _compared(source: Source, test: Node) -> list[tuple[str, ...]]:
    """The sets of values that make a condition true, or false."""
    if test.end_byte - test.start_byte > ROW_BYTES_MAX:
        return []
    parts, operator = named(test), texts([c for c in test.children if not c.is_named])
    if test.type in ("parenthesized_expression", "not_operator", "unary_expression") and parts:
        return _compared(source, parts[0])
    if operator in ("or", "||", "and", "&&"):
        left, right = _compared(source, parts[0]), _compared(source, parts[-1])
        is_joint = operator in ("and", "&&") and len(left) == len(right) == 1
        return [left[0] + right[0]] if is_joint and "!=" not in text_at(test) else left + right
    if sought := _SOUGHT.match(text_at(test)):
        named_values = literals(source.value_of(sought[3])) if sought[3] else ()
        return [
            (spelled(each),)
            for each in named_values or (sought[1] or sought[2] or "").split("|")
            if each
        ]
    callee = text_at(test, "function") or text_at(test, "name") or text_at(test, "macro")
    if test.type not in _COMPARISONS or not (operator in _EQUALITY or _MATCHER.search(callee)):
        return []
    if _MEASURE.search(text_at(test)):
        return [()]
    sides = [side for side in parts if _is_constant(side)] if operator in _EQUALITY else [test]
    text = re.sub(r"\b[A-Z][A-Z_\d]{2,}\b(?![\"'])", lambda m: source.value_of(m[0]), texts(sides))
    if listed := re.search(
        r" in ([a-z_]\w*)$|^([a-z_]\w*)\.(?:includes|has)\(\w+\)$", text_at(test)
    ):
        value = source.value_of(listed[1] or listed[2])
        text += value if re.match(r" *(?:new Set\()?[\[({]", value) else ""
    if operator.endswith("in") or re.search(r"ncludes|ontains|has|matches|[wW]ith", callee):
        return _alternatives(text)
    return [values] if (values := literals(text)) else []


def _alternatives(text: str) -> list[tuple[str, ...]]:
    """Each value of a list, or each tuple of them. A range names no value."""
    if re.search(r"\d\s*\.\.|range\(", text):
        return []
    inner = re.finditer(r"(?<![\w!])[(\[][^()\[\]]*,[^()\[\]]*[)\]]", bare := masked(text))
    tuples = [text[match.start() : match.end()] for match in inner]
    is_nested = len(tuples) > 1 or re.match(r"\W*[(\[{]\s*[(\[]", bare)
    return list(map(literals, tuples)) if is_nested else [(each,) for each in literals(text)]


def _rows(node: Node) -> Iterator[Case]:
    if node.end_byte - node.start_byte > ROW_BYTES_MAX:
        return
    parts, row = named(node), node.start_point[0]
    if node.type in _CALLS and _STORES.search(text_at(node).partition("(")[0]):
        parts = named(node.child_by_field_name("arguments"))
        rows = [parts[at : at + 2] for at in range(0, len(parts), 2)]
    elif node.type.startswith("assignment") and text_at(node, "left").endswith("]"):
        rows = [[named(parts[0])[-1], parts[-1]]] if named(parts[0]) else []
    elif node.type in _RECORDS and node.parent and node.parent.type in _LISTS:
        rows = [[named(pair)[-1] for pair in named(node, "pair")]]
    elif node.type == "call" and text_at(node, "function") == "dict":
        for entry in named(node.child_by_field_name("arguments"), "keyword_argument"):
            if _is_constant(value := named(entry)[-1]):
                yield Case(row, (spelled(text_at(entry, "name")),), literals(text_at(value)))
        return
    elif node.type in _PAIRS or (node.type in _LISTS and _is_row(node)):
        rows = [parts]
    else:
        return
    for *inputs, answer in filter(None, rows):
        is_bare = bool(inputs) and inputs[0].type == "property_identifier"
        key = (spelled(texts(inputs)),) if is_bare else literals(texts(inputs))
        if key and all(map(_is_constant, (*inputs, answer))):
            yield Case(row, key, literals(text_at(answer)))


def _is_row(node: Node) -> bool:
    outer = node.parent.type if node.parent else ""
    return outer in (*_LISTS, "set", "yield", "yield_expression", "literal_element")


def _is_constant(node: Node) -> bool:
    """Whether it is written out, and so depends on no variable."""
    if node.end_byte - node.start_byte > ROW_BYTES_MAX:
        return False
    idle = ("pass", "continue", "break", "return", "return;", "continue;", "break;")
    names = (text_at(each) for each in descendants(node) if each.type in ("identifier", "this"))
    return text_at(node) not in idle and all(map(_WRAPPERS.fullmatch, names))


def _is_factor(source: Source, row: int) -> bool:
    """Whether the code calculates with the table's values, as with units and thresholds."""
    if not (declared := re.search(r"(\w+)(?: ?:[^=]+)? *=", source.lines[row])):
        return False
    name = declared[1]
    lookup = rf"\b{name}(?:\[|\.get\()"
    value = "|".join([rf"{lookup}.*[\])]", *re.findall(rf"\b(\w+) :?= {lookup}", source.code)])
    scales = rf"[\w )][*/+]=? ?\(?(?:{value})(?!\w)|\b(?:{value}) ?[*/][\w (]"
    loop = rf"\b(?:in|of|range) &?{name}\b|\b{name}\.find"
    walks = rf"(?:{loop})(?s:.{{0,120}}?)(?:[\w ][<>]=?[\w ]|divmod)"
    return bool(re.search(f"{scales}|{walks}", source.code))


def _holder(row: Node) -> Node:
    is_statement = row.type in _CALLS or row.type.startswith("assignment")
    if is_statement or (row.parent and row.parent.type.startswith("yield")):
        return _owner(row)
    holder = row.parent or row
    return holder.parent if holder.type == "literal_element" and holder.parent else holder


def _owner(node: Node) -> Node:
    while node.parent and not _FUNCTIONS.fullmatch(node.type):
        node = node.parent
    return node
