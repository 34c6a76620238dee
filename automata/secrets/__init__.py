"""Finding the secret values that a project and its environment hold."""
