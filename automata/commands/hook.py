"""`automata hook`"""

import sys

import click


@click.group()
def hook() -> None:
    """Hooks for Claude Code, which `automata setup` installs.

    Each reads the hook's JSON on stdin. Exit 0 allows; exit 2 denies, with the reason on stderr.

    \b
    Example:
      automata hook pre-tool-use < payload.json
    """


@hook.command()
def pre_tool_use() -> None:
    """Judge one tool call by the project's policy.

    \b
    Example:
      echo '{"cwd": ".", "tool_name": "Bash", "tool_input": {"command": "ls"}}' |
        automata hook pre-tool-use
    """
    from automata.hooks.pre_tool_use import main

    sys.exit(main())


@hook.command()
def post_tool_use() -> None:
    """Mask the project's secret values in one tool's result.

    \b
    Example:
      echo '{"cwd": ".", "tool_name": "Bash", "tool_response": {"stdout": "ok"}}' |
        automata hook post-tool-use
    """
    from automata.hooks.post_tool_use import main

    sys.exit(main())


@hook.command()
def subagent_stop() -> None:
    """Send a generated subagent back if its report is missing or invalid.

    \b
    Example:
      echo '{"cwd": ".", "agent_id": "a1", "agent_type": "debugger"}' |
        automata hook subagent-stop
    """
    from automata.hooks.subagent_stop import main

    sys.exit(main())
