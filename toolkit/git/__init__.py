"""Checkpoints, worktrees and the shared remote."""
