"""GitHub's published OpenAPI description, for the operations that the stand-in serves.

`openapi.json.gz` is an extract of `generated/api.github.com.json` in the npm package
@octokit/openapi (MIT; its version and licence are inside), less its prose and examples. After
adding a route, make it again: python -m tests.support.github.description PATH/TO/PACKAGE
"""

import gzip
import json
import re
import sys
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator

EXTRACT = Path(__file__).with_name("openapi.json.gz")
PROSE = {"description", "example", "examples", "summary", "title", "externalDocs"}
FORMATS = {"date-time": "2020-01-01T00:00:00Z", "uri": "https://example.com/"}


@cache
def description():
    return json.loads(gzip.decompress(EXTRACT.read_bytes()))


def resolved(part, document=None):
    while "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        part = (document or description())["components"][kind][name]
    return part


def faults(value, schema):
    validator = Draft4Validator({**schema, "components": description()["components"]})
    return [f"{list(e.absolute_path)}: {e.message[:200]}" for e in validator.iter_errors(value)]


def body_schema(message):
    return resolved(message).get("content", {}).get("application/json", {}).get("schema")


def request_faults(operation, query, body):
    allowed = {each["name"]: each["schema"] for each in map(resolved, operation["parameters"])}
    found = [f"no parameter {name}" for name in query if name not in allowed]
    for name in query.keys() & allowed.keys():
        is_number = allowed[name].get("type") == "integer" and query[name].isdigit()
        found += faults(int(query[name]) if is_number else query[name], allowed[name])
    if "requestBody" in operation:
        schema = body_schema(operation["requestBody"])
        found += faults(body, schema)
        found += [f"no field {name}" for name in body or {} if name not in schema["properties"]]
    return found


def completed(value, schema):
    """The value, with a plain one for every required field that it lacks."""
    schema = resolved(schema)
    choices = schema.get("anyOf") or schema.get("oneOf")
    if choices and value is not ...:
        tried = [completed(value, choice) for choice in choices]
        return next((each for each in tried if not faults(each, schema)), tried[0])
    if choices:
        return None if choices[-1] == {"type": "null"} else completed(value, choices[0])
    for part in schema.get("allOf", ()):
        value = completed(value, part)
    if value is ...:
        plain = {"object": {}, "array": [], "integer": 1, "number": 1, "boolean": False}
        value = plain.get(schema.get("type"), FORMATS.get(schema.get("format"), "x"))
        value = schema.get("enum", [value])[0]
    if isinstance(value, list):
        return [completed(item, schema.get("items", {})) for item in value]
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        whole = dict.fromkeys(schema.get("required", ()), ...) | value
        return {name: completed(item, fields.get(name, {})) for name, item in whole.items()}
    return value


def _as_json_schema(part, is_names=False):
    """Without prose, and with OpenAPI's `nullable` in JSON Schema's terms."""
    if isinstance(part, list):
        return [_as_json_schema(item) for item in part]
    if not isinstance(part, dict):
        return part
    kept = {
        key: _as_json_schema(item, key == "properties" and not is_names)
        for key, item in part.items()
        if is_names or not (key in PROSE or key == "nullable" or key.startswith("x-"))
    }
    return {"anyOf": [kept, {"type": "null"}]} if part.get("nullable") is True else kept


def extract(package):
    from tests.support.github.routes import ROUTES

    whole = json.loads((package / "generated/api.github.com.json").read_text())
    paths, components = {}, {}
    for method, path in ROUTES:
        operation = whole["paths"][path][method.lower()]
        paths.setdefault(path, {})[method.lower()] = _as_json_schema(operation)
    pending = [paths, {"$ref": "#/components/schemas/basic-error"}]
    while pending:
        for kind, name in re.findall(r'"#/components/(\w+)/([^"]+)"', json.dumps(pending.pop())):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = _as_json_schema(whole["components"][kind][name])
                pending.append(components[kind][name])
    info = {"version": whole["info"]["version"], "license": (package / "LICENSE").read_text()}
    document = {"info": info, "paths": paths, "components": components}
    EXTRACT.write_bytes(gzip.compress(json.dumps(document, sort_keys=True).encode(), mtime=0))


if __name__ == "__main__":
    extract(Path(sys.argv[1]))
