"""What the owner does through an entry point that takes more than appending an event."""
