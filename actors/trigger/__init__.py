"""Asks for a second opinion on the facts, and measures what it changed."""
