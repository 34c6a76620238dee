"""Runs checks as RQ jobs and judges them. It alone runs the test command."""
