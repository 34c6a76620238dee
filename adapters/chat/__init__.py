"""Clients of the chat services."""
