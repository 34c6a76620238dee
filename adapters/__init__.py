"""Drivers of outside programs and services: the agents, Slack, Telegram and RQ."""
