"""The real Claude Code CLI behind a script that spares one of its starts.

Before any spending, Automata starts the CLI just to ask who would pay without an API key. With no
login, settings or variable that could name a payer, the answer is always "nobody", so the script
gives it. Every session, and the question under any other set-up, goes to the real CLI.
"""

import json
import shlex

from adapters.agents.claude.inquiry import FLAGS
from automata.demo.isolation import bundled_claude

ANSWERS = {
    "initialize": {"account": {"apiProvider": "firstParty", "tokenSource": "none"}},
    "get_settings": {},
}
SCRIPT = """\
#!/bin/sh
is_set_up() {{
    for path in "$HOME/.claude/.credentials.json" "$HOME/.claude/settings.json" .claude .mcp.json
    do
        [ -e "$path" ] && return
    done
    case $(export -p) in
        *ANTHROPIC_[AC]*|*CLAUDE_CODE_USE_*|*CLAUDE_CODE_OAUTH*|*CLAUDE_CONFIG*) return 0
    esac
    return 1
}}
case $* in
    {question}*) is_set_up || {{ read -r _; printf '%s\\n' {answers}; exit; }}
esac
exec {claude} "$@"
"""


def install(folder):
    """Write the script, and return its path."""
    replies = [
        {"type": "control_response", "response": {"request_id": name, "response": answer}}
        for name, answer in ANSWERS.items()
    ]
    script = folder / "claude"
    script.write_text(
        SCRIPT.format(
            question=shlex.quote(" ".join(FLAGS)),
            answers=shlex.join(map(json.dumps, replies)),
            claude=shlex.quote(str(bundled_claude())),
        )
    )
    script.chmod(0o755)
    return script
