"""The land branch and the missions' worktrees."""
