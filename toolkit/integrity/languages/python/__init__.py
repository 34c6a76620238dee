"""Python, with pytest, unittest and doctest."""
