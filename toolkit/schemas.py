"""The shape of a typed answer, as an agent is told it."""

from typing import Any

import msgspec


def schema_of(answer: type) -> dict[str, Any]:
    """One object with no references, as the providers want it."""
    (top,), parts = msgspec.json.schema_components([answer], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inlined(parts[node["$ref"]]) | {"additionalProperties": False}
        return {key: inlined(value) for key, value in node.items()}

    schema: dict[str, Any] = inlined(top)
    return schema
