"""Rust, with the built-in harness, rstest and test-case."""
