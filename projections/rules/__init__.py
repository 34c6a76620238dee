"""Pure rules that more than one actor or entry point applies to the state."""
