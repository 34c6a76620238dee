"""How each event changes the state. Folds only record."""
