"""Making a fresh checkout usable: the files that are copied in, and its dependencies."""
