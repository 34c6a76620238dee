"""This machine's own ports, which a sandboxed command reaches only where they are opened."""

import psutil

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def listening_ports() -> set[int]:
    try:
        connections = psutil.net_connections("tcp")
    except psutil.AccessDenied:  # macOS, where localhost is open anyway.
        return set()
    return {each.laddr[1] for each in connections if each.laddr and each.status == "LISTEN"}
