"""Turns tool calls into facts."""
