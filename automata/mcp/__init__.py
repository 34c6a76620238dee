"""The MCP server, through which an editor hands off a goal."""
