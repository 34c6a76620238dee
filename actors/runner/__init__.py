"""Holds agent sessions. It alone starts agents, so all spending passes one gate."""
