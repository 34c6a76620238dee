"""Typed events, and the log that stores them."""
