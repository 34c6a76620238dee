"""`automata hook pre-tool-use`: the guard for interactive Claude Code, one process a call."""

import gc
import os
import posixpath
import sys

ALLOW, DENY = 0, 2  # Claude Code runs the tool on any other exit code.


def main() -> int:
    if os.environ.get("AUTOMATA_GUARDED") == "1":
        return ALLOW
    gc.disable()  # The process is too short-lived for collecting to pay, on the way or at its end.
    try:
        return _judge(sys.stdin.buffer.read())
    except BaseException as error:  # noqa: BLE001 - A crash would exit 1, which allows the call.
        cause = str(error) or repr(error)
        print(f"Automata's guard denies every call until this is fixed: {cause}", file=sys.stderr)
        return DENY
    finally:
        gc.freeze()


def _judge(received: bytes) -> int:
    # Images often forbid caching bytecode, and compiling the guard takes longer than running it.
    sys.dont_write_bytecode = False
    import json

    from toolkit.guard.judge import Guard
    from toolkit.guard.policy import read_policy_text
    from toolkit.guard.policy_cache import remembered_policy

    try:
        payload = json.loads(received)
    except ValueError as error:
        raise ValueError(f"the hook's input is not valid JSON ({error})") from error
    if not isinstance(payload, dict):
        raise TypeError("the hook's input is not a JSON object")
    workspace = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd")
    if not isinstance(workspace, str) or not workspace:
        raise ValueError("the hook's input has no cwd, and CLAUDE_PROJECT_DIR is not set")
    home = posixpath.expanduser("~")
    state, config = own_folders(home)
    policy = remembered_policy(read_policy_text(workspace), state)
    in_mission = "AUTOMATA_MISSION" in os.environ  # Such as Claude Code inside a plain command.
    guard = Guard(policy, workspace, home, (state, config), owner_present=not in_mission)
    ruling = guard.judge(
        payload.get("tool_name", ""), payload.get("tool_input", ""), payload.get("cwd") or workspace
    )
    if ruling.action == "deny":
        print(ruling.message, file=sys.stderr)
        return DENY
    if b"[masked:" in received:
        from pathlib import Path

        from automata.hooks.post_tool_use import secrets_in
        from toolkit.secrets.mask import Mask

        mask = Mask(secrets_in(Path(workspace)))
        if objection := mask.objection(payload["tool_name"], payload["tool_input"]):
            print(objection, file=sys.stderr)
            return DENY
    if ruling.action == "ask":
        decision = {"permissionDecision": "ask", "permissionDecisionReason": ruling.message}
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}))
    return ALLOW


def own_folders(home: str) -> tuple[str, str]:
    """Automata's state and user config, without the slow imports of the modules that own them."""

    def folder(variable: str, default: str) -> str:
        return f"{os.environ.get(variable, '').strip() or posixpath.join(home, default)}/automata"

    state = os.environ.get("AUTOMATA_HOME") or folder("XDG_STATE_HOME", ".local/state")
    config = "Library/Application Support" if sys.platform == "darwin" else ".config"
    return posixpath.expanduser(state), folder("XDG_CONFIG_HOME", config)
