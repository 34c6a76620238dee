"""Running a check and judging it. `judging.py` ties the rest together."""
