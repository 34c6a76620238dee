"""The enforcement kit: generated subagents, and preparing a project for them."""
