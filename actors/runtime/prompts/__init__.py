"""Prompts are text files. One of the same name in `.automata/prompts/` takes its place."""
