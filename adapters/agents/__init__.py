"""A package for each kind of agent, named after it, and what they share."""
