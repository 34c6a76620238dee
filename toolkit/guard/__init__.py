"""The tool guard: judges a tool call against the policy before it runs.

A hook starts this package afresh for every call, so it avoids the imports that would take most of
that time (`typing`, `pathlib`, `dataclasses`, `msgspec`) and loads each handler on first use.
"""
