from pathlib import Path

import click

from automata.commands.options import cwd_option


@click.command()
@cwd_option
def mcp(cwd: Path) -> None:
    """Serve an editor over MCP, on stdio. `automata setup` registers it with Claude Code.

    \b
    Example:
      claude mcp add automata -- automata mcp
    """
    from automata.mcp.server import make_server

    make_server(cwd).run()
