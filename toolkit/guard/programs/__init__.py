"""Handlers for programs whose effect no pattern in `rules.txt` can tell."""
