"""Checking a mission as the owner asks for it, before anything is spent."""
