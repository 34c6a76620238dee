"""Reading what test runners print: results, a digest and a fingerprint."""
