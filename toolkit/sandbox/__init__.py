"""What the agent's sandbox and the check's share: what to protect, and the programs that do it."""
