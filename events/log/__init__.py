"""The append-only log: its stream, its codec and its servers."""
