"""One form for the assertions of every framework, and what follows from each."""
