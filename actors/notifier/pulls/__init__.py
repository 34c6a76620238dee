"""Opening pull requests, and following them to their end."""
