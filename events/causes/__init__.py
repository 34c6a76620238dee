"""Why things happened, as typed facts. `projections/text/wording.py` puts them into words."""
