"""Claude Code, driven over stream-json."""
