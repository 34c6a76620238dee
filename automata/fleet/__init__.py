"""Starting the actors: as threads of one `run`, or one to a process."""
