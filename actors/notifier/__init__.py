"""Talks with the owner."""
