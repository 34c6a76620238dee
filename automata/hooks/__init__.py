"""Hooks that Claude Code spawns. They need no server."""
