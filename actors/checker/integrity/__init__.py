"""Tells whether an edit made the tests ask less, by comparing them before and after."""
