"""Turns a tree-sitter parse into terms, by a language's rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from tree_sitter import Node

from toolkit.integrity.limits import MEMO
from toolkit.integrity.terms import FALSE, NOTHING, NULL, TRUE, Term

SyntaxRule = Callable[["Reader", Node], Term]

_CONSTANTS = {"true": TRUE, "True": TRUE, "false": FALSE, "False": FALSE}
_CONSTANTS |= dict.fromkeys(("None", "null", "nil"), NULL)
_PUNCTUATION = frozenset("()[]{},;")
# What these mean depends on their text alone, so one that an edit left is read only once.
_SELF_CONTAINED = {"function_definition", "decorated_definition", "function_item", "arrow_function"}
_SELF_CONTAINED |= {"class_definition", "import_from_statement", "assert_statement", "decorator"}
_SELF_CONTAINED |= {"let_declaration", "macro_invocation", "attribute_item", "impl_item"}


@dataclass
class Reader:
    tree: Callable[[str], Node]  # Parses more text, such as the arguments of a macro.
    rules: Mapping[str, SyntaxRule]  # By node type. A node with none keeps its type and children.
    # The types that the file declares, for literals that leave out the names of their fields.
    structs: dict[str, Node] = field(default_factory=dict)

    def term(self, node: Node | None) -> Term:
        if node is None:
            return NOTHING
        if rule := self.rules.get(kind := node.type):
            if kind in _SELF_CONTAINED and not node.has_error:
                term = MEMO.get((self.tree, kind, node.text), partial(rule, self, node))
            else:
                term = rule(self, node)
            return term if term.source else Term(term.kind, term.text, term.parts, node)
        if node.child_count == 0:
            text = text_at(node)
            known = _CONSTANTS.get(text)
            return Term("const", known.text, (), node) if known else Term("name", text, (), node)
        words = [c.type for c in node.children if not c.is_named and c.type not in _PUNCTUATION]
        return Term(f"<{node.type}>", " ".join(words), self.children(node), node)

    def field(self, node: Node, name: str) -> Term:
        return self.term(node.child_by_field_name(name))

    def children(self, node: Node | None) -> list[Term]:
        return [self.term(child) for child in named(node)]

    def inside(self, node: Node, name: str) -> list[Term]:
        return self.children(node.child_by_field_name(name))


def named(node: Node | None, *types: str) -> list[Node]:
    children = node.named_children if node else []
    if types:
        return [child for child in children if child.type in types]
    return [child for child in children if child.is_error or not child.is_extra]


def text_at(node: Node | None, field_name: str = "") -> str:
    if node and field_name:
        node = node.child_by_field_name(field_name)
    return (node.text or b"").decode() if node else ""
