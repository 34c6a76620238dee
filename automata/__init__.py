"""The front doors: they append events and read projections."""
