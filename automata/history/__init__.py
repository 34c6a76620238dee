"""Reading what happened. Nothing here calls a model, runs a test or posts a message."""
