"""What each language looks like, and how its runners find tests."""
