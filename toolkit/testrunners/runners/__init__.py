"""A reader for each test runner's output. To add one, see `known.py`."""
