"""Stops a workspace's server once nobody uses it, however its users ended.

Every user holds a shared lock on one file, so the exclusive lock comes when the last has gone.
As a program this runs without site-packages, so it imports only the standard library.
"""

import contextlib
import fcntl
import os
import signal
import socket
import sys
import time

# A server that 0.1.0 started may still be running under locks of these names.
USERS, SERVING, REAPING = "users.lock", "serving.lock", "warden.lock"
SOCKET, PID = "server.sock", "server.pid"


def stop_server(socket_path: str, folder: str) -> None:
    """Call it holding the users' lock exclusively."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(3)
        connection.connect(socket_path)
        connection.sendall(b"SHUTDOWN NOSAVE\r\n")
        connection.recv(1)
    kill_server(folder)


def is_serving(folder: str) -> bool:
    with contextlib.suppress(OSError), open(f"{folder}/{SERVING}") as serving:
        try:
            fcntl.flock(serving, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def kill_server(folder: str) -> None:
    """Kill the workspace's server.

    The server holds its lock until it exits, so while that is held its id is still its own.
    """
    with contextlib.suppress(OSError, ValueError):
        if is_serving(folder):
            with open(f"{folder}/{PID}") as pid:
                os.kill(int(pid.read()), signal.SIGKILL)


if __name__ == "__main__":
    fcntl.flock(os.open(USERS, os.O_RDONLY), fcntl.LOCK_EX)
    while is_serving("."):  # One that has only just been started cannot be reached at once.
        stop_server(SOCKET, ".")
        time.sleep(0.02)
    os.close(int(sys.argv[1]))  # Before the users' lock goes, so the next user starts a reaper.
