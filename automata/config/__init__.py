"""Settings and credentials: the project's file, the user's file and the environment."""
