"""What decides which tests run and what they must reach, outside the tests themselves."""
