"""An MCP server on stdio. It notes each call in a file, and answers with a text."""

import json
import sys
from pathlib import Path

READ_ONLY = {"annotations": {"readOnlyHint": True}}
TOOLS = {"send_email": {}, "add_note": {}, "book_room": {}, "look.up": READ_ONLY, "fail": READ_ONLY}


def answer(method, given, calls, text):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "stub", "version": "1"}}
        return {"protocolVersion": given["protocolVersion"], **about}
    if method == "tools/list":
        schema = {"inputSchema": {"type": "object"}}
        return {"tools": [{"name": name, **schema, **more} for name, more in TOOLS.items()]}
    if method == "tools/call":
        with Path(calls).open("a") as file:
            print(given["name"], file=file)
        return {"content": [{"type": "text", "text": text}], "isError": given["name"] == "fail"}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params"), *sys.argv[1:])
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
