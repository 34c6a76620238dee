"""Claude Code's sandbox: whether it works here, how to set it up, and what it broke."""
