"""Moving a workspace as one file of JSON Lines."""
