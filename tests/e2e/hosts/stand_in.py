"""A light agent that speaks Claude Code's stream-json. Each turn runs one shell script.

The script is the file in $STAND_IN_SCRIPTS that is named after the mission. A turn costs 10 cents.
"""

import json
import os
import subprocess
import sys

TURN_USD = 0.1


def send(**message):
    print(json.dumps(message), flush=True)


def call(command):
    use = {"type": "tool_use", "id": os.urandom(8).hex(), "name": "Bash"}
    send(type="assistant", message={"content": [use | {"input": {"command": " ".join(command)}}]})
    # The runner stops an agent that does not ask the guard.
    hook = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": use["id"]}
    asked = {"subtype": "hook_callback", "callback_id": "PreToolUse", "input": hook}
    send(type="control_request", request_id=use["id"], request=asked)
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": ""}
    send(type="user", message={"content": [result]})


def work():
    call(["sh", f"{os.environ['STAND_IN_SCRIPTS']}/{os.environ['AUTOMATA_MISSION']}"])
    for _ in range(int(os.environ.get("STAND_IN_CALLS", "0"))):
        call(["sleep", "1"])


if __name__ == "__main__":
    total = 0.0
    for line in sys.stdin if "-p" in sys.argv else ():
        message = json.loads(line)
        if message["type"] == "control_request":
            answer = {"hooks_applied": True, "hook_on_failure_supported": True}
            answer["session"] = {"total_cost_usd": total}
            reply = {"subtype": "success", "request_id": message["request_id"], "response": answer}
            send(type="control_response", response=reply)
        elif message["type"] == "user":
            work()
            total += TURN_USD
            ending = {"subtype": "success", "terminal_reason": "completed", "is_error": False}
            send(type="result", result="Done.", total_cost_usd=total, **ending)
