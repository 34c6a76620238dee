"""Finding secret values, and keeping them from the log and from models."""
