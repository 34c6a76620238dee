"""Running a check and judging it. `check.py` ties the rest together."""
