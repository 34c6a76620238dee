"""What the actors share, and what entry points may use of them."""
