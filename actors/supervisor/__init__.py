"""Decides what happens next. It alone changes a mission's state."""
