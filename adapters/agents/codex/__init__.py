"""Codex, driven through `codex exec --json` and its hooks."""
