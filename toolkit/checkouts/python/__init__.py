"""A checkout's own Python environments, and what is installed into them."""
