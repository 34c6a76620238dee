"""`automata hook post-tool-use`: masks secret values in a result of interactive Claude Code."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from toolkit.errors import SetupError
from toolkit.guard.policy import parse_policy, read_policy_text
from toolkit.secrets.mask import Mask
from toolkit.secrets.project_mask import less_tracked, secrets_of
from toolkit.secrets.redaction import spellings


def main() -> int:
    if os.environ.get("AUTOMATA_GUARDED") == "1":
        return 0
    try:
        payload = json.load(sys.stdin.buffer)
        workspace = Path(os.environ.get("CLAUDE_PROJECT_DIR") or payload["cwd"])
        found = payload["tool_response"]
        shown = mask_for(workspace, found).hide_in(found)
    except (ValueError, TypeError, KeyError) as error:
        print(f"Automata expected a PostToolUse hook's JSON on stdin ({error!r}).", file=sys.stderr)
        return 2
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    if shown != found:
        output = {"hookEventName": "PostToolUse", "updatedToolOutput": shown}
        print(json.dumps({"hookSpecificOutput": output}))
    return 0


def mask_for(workspace: Path, result: Any) -> Mask:
    """The mask for the secrets in one tool result, and no others, so that git is seldom asked."""
    names, text = secrets_in(workspace), json.dumps(result)
    present = {
        value: name
        for value, name in names.items()
        if any(json.dumps(spelling)[1:-1] in text for spelling in spellings(value))
    }
    return less_tracked(present, workspace, "HEAD")


def secrets_in(workspace: Path) -> dict[str, str]:
    return secrets_of([workspace], os.environ, parse_policy(read_policy_text(workspace)))
