"""What the actors share, and what front doors may use of them."""
