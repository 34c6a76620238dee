"""This machine's own ports, which a sandboxed command reaches only where they are opened."""

import psutil

from toolkit.processes.child_reaper import skip_unreadable

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def listening_ports() -> set[int]:
    with skip_unreadable():  # macOS refuses, and there localhost is open anyway.
        connections = psutil.net_connections("tcp")
        return {each.laddr[1] for each in connections if each.laddr and each.status == "LISTEN"}
    return set()
