"""What the owner does through a front door that takes more than appending an event."""
