"""The Redis or Valkey server that holds the log."""
