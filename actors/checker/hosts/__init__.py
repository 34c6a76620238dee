"""Passing work and results between hosts."""
