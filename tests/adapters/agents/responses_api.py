"""A scripted Responses API on loopback, for the real Codex CLI.

It takes the rules of the scripted Anthropic API (see automata/demo/rules.py), so that one script
serves both agents. A turn may also hold "patch", the text of an `apply_patch` call, or
"script", the JavaScript through which newer models call their tools.
"""

import contextlib
import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from automata.demo.rules import matches

USAGE = {"input_tokens": 100, "output_tokens": 20}


def describe(request):
    prompts, last, turn = [""], "", 0
    for item in request["input"]:
        kind, content = item.get("type", "message"), item.get("content") or []
        text = "\n".join(block.get("text", "") for block in content)
        if kind.endswith("_call") or item.get("role") == "assistant":
            last, turn = "", turn + 1
            continue
        last += text + str(item.get("output", "")) + "\n"
        if item.get("role") == "user" and not text.startswith("<"):
            prompts, turn = [*prompts, text], 0
    seen = {"model": request["model"], "prompts": prompts[1:], "prompt": prompts[-1]}
    return seen | {"last": last, "turn": turn, "format": request.get("text", {}).get("format")}


def output_item(turn):
    name = uuid.uuid4().hex[:12]
    for key, tool in (("patch", "apply_patch"), ("script", "exec")):
        if key in turn:
            return {"type": "custom_tool_call", "name": tool, "input": turn[key], "call_id": name}
    if "tool" in turn:
        tool, given = turn["tool"], turn["input"]
        if tool == "Bash":
            tool, given = "exec_command", {"cmd": given["command"], "login": False}
        call = {"type": "function_call", "name": tool, "arguments": json.dumps(given)}
        return call | {"call_id": name, "namespace": turn.get("namespace")}
    text = json.dumps(turn["structured"]) if "structured" in turn else turn.get("text", "Done.")
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": f"msg_{name}", "content": content}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        seen = describe(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        turn = self.server.turn_for(seen)
        time.sleep(turn.get("hang", 0))
        if error := turn.get("error"):
            self.reply(error["status"], "application/json", json.dumps({"error": error}))
            return
        usage = USAGE | turn.get("usage", {})
        usage["total_tokens"] = usage["input_tokens"] + usage["output_tokens"]
        response = {"id": f"resp_{uuid.uuid4().hex[:12]}"}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": output_item(turn)},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]
        body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.reply(200, "text/event-stream", body)

    def reply(self, status, kind, body):
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())


class ResponsesApi(ThreadingHTTPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, rules):
        super().__init__(("127.0.0.1", 0), Handler)
        self.rules, self.requests = [dict(rule) for rule in rules], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def turn_for(self, seen):
        self.requests.append(seen)
        for rule in self.rules:
            if rule.get("times", 1) > 0 and matches(rule.get("match", {}), seen):
                if "times" in rule:
                    rule["times"] -= 1
                turns = rule["turns"]
                beyond = turns[-1] if rule.get("repeat") or "error" in turns[-1] else {}
                return turns[seen["turn"]] if seen["turn"] < len(turns) else beyond
        return {"error": {"status": 400, "message": "no rule matches"}}

    def close(self):
        self.shutdown()
        self.server_close()
