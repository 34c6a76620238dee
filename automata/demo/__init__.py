"""The real product on a small example, with only the model's replies scripted."""
