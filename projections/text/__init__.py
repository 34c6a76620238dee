"""The state and its events as sentences and as JSON."""
