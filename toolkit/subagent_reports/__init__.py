"""The report contract, and the gate that holds generated subagents to it."""
