"""The entry points: they append events and read projections."""
