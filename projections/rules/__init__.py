"""Pure rules that more than one actor or front door applies to the state."""
