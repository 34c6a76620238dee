"""`run`: one mission in the owner's own tree, with the owner perhaps at the terminal."""
