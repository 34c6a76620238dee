"""Any program that takes a prompt on standard input."""
