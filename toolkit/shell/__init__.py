"""Parsing shell scripts, and finding the programs that a command line starts."""
