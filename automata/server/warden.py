"""Stops a workspace's server once nobody uses it, however its users ended.

Every user holds a shared lock on one file, so the exclusive lock comes when the last has gone.
As a program this runs without site-packages, so it imports only the standard library.
"""

import contextlib
import fcntl
import os
import socket
import sys

USERS, SERVING, WARDEN, SOCKET = "users.lock", "serving.lock", "warden.lock", "server.sock"


def stop_server(socket_path: str, serving_lock: str) -> None:
    """Call it holding the users' lock exclusively. The server holds its own lock until it exits."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(socket_path)
        connection.sendall(b"SHUTDOWN NOSAVE\r\n")
        connection.settimeout(5)
        if not connection.recv(100):
            serving = os.open(serving_lock, os.O_RDONLY)
            fcntl.flock(serving, fcntl.LOCK_EX)
            os.close(serving)


if __name__ == "__main__":
    fcntl.flock(os.open(USERS, os.O_RDONLY), fcntl.LOCK_EX)
    stop_server(SOCKET, SERVING)
    os.close(int(sys.argv[1]))  # Before the users' lock goes, so the next user starts a warden.
