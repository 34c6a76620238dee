"""A state that follows the log, and the snapshots that it starts from."""
