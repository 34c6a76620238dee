"""Connecting a workspace to chat: credentials, set-up, and missions ordered there."""
