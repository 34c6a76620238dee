"""A local page that shows the log, at its head or at any earlier event."""
