"""How the log reaches Redis or Valkey: on a private socket, or through redis-py anywhere else."""
