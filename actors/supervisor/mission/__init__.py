"""What one mission needs next."""
