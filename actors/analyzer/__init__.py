"""Notices loops within a turn, and writes the exports."""
