"""The wording of every event, by subject. `describe.py` is the way in."""
