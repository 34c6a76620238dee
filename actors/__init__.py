"""The six actors, and what they share."""
