"""Drivers of outside programs and services: the agents, Slack and Telegram."""
