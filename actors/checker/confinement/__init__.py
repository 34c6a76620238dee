"""Running the check and `prepare` in a sandbox, and learning what the owner's suite needs there."""
