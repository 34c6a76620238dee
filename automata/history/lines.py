"""For the timeline, until it imports this from the renderer."""

from projections.text.describe import describe

__all__ = ["describe"]
