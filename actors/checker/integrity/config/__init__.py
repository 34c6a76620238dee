"""Stage 4: compare what surrounds the tests. Start at `review`."""
