"""Go, with the testing package, testify and quicktest."""
