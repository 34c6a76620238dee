"""What a standing fleet does of its own accord: planning, reviewing and improving itself."""
