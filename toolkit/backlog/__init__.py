"""Backlog files: Markdown checklists and `prd.json`."""
