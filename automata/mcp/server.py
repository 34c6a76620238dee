"""The tools as an MCP server, with errors that reach the caller."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from automata.failures import explain
from automata.mcp.tools import Json, Tools
from toolkit.errors import SetupError

INSTRUCTIONS = (
    "Automata keeps a coding agent working on a goal, unattended, until checks that it runs itself "
    "pass. Start with automata_run, then call automata_status with wait_seconds."
)


class McpServer(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK drops an unknown argument, and a misspelt cap must not be dropped."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} has no {', '.join(unknown)}. It takes {', '.join(known)}.")
        return await super().call_tool(name, arguments, context)


def make_server(folder: Path) -> McpServer:
    server = McpServer("automata", instructions=INSTRUCTIONS, log_level="WARNING")
    tools = Tools(folder)
    offered: list[tuple[Callable[..., Json], ToolAnnotations]] = [
        (tools.run, ToolAnnotations(destructive_hint=True)),
        (tools.status, ToolAnnotations(read_only_hint=True)),
        (tools.reset, ToolAnnotations(destructive_hint=True)),
        (tools.rollback, ToolAnnotations(destructive_hint=True)),
        (tools.steer, ToolAnnotations(destructive_hint=False)),
    ]
    for tool, hints in offered:
        name, about = f"automata_{tool.__name__}", inspect.getdoc(tool)
        server.tool(name, description=about, annotations=hints)(_telling_why(tool))
    return server


def _telling_why(tool: Callable[..., Json]) -> Callable[..., Json]:
    """Wrap a tool so that a set-up error's message reaches the client.

    The SDK hides the text of every other exception.
    """

    @wraps(tool)
    def call(**arguments: Any) -> Json:
        try:
            return tool(**arguments)
        except (SetupError, OSError) as error:
            raise ToolError(explain(error)) from error

    return call
