"""Slack itself: its API, its markup, and the threads that carry messages both ways."""
