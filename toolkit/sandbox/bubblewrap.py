"""Rules as bubblewrap's arguments, for Linux. The network and its ports stay the machine's own."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from toolkit.sandbox.rules import Rules, in_order, pinned
from toolkit.sandbox.stand_ins import StandIns

OWN_PROCESSES = "--unshare-pid"
DEVICES = ("shm", "nvidia*", "dri", "kfd", "dxg", "kvm", "fuse")
# Root keeps what a suite needs to run a database as another user, and nothing that undoes a mount.
ROOT_CAPABILITIES = (
    *("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETUID", "SETGID", "SETFCAP"),
    *("NET_BIND_SERVICE", "NET_RAW", "AUDIT_WRITE", "SYS_CHROOT"),
)


def launchers(program: str) -> Iterator[list[str]]:
    """The ways to start it, best first. In a container, root too may need a user namespace."""
    start = [program, "--die-with-parent", OWN_PROCESSES, "--cap-drop", "ALL"]
    if os.getuid() == 0:
        yield start + [word for name in ROOT_CAPABILITIES for word in ("--cap-add", f"CAP_{name}")]
    yield [*start, "--unshare-user"]


def arguments(launcher: Sequence[str], rules: Rules, stand_ins: StandIns) -> list[str]:
    """The bubblewrap command line, to be followed by the command."""
    root = Path("/")
    mounts = dict.fromkeys(pinned(rules), "write") | dict(in_order(rules))
    argv = [*launcher, "--bind" if mounts.pop(root, "") == "write" else "--ro-bind", "/", "/"]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    if os.getuid() == 0:  # Only root could write there, and the cover keeps sandboxes from nesting.
        argv += ["--ro-bind", "/proc/sys", "/proc/sys"]
    for device in (path for pattern in DEVICES for path in Path("/dev").glob(pattern)):
        argv += ["--dev-bind-try", str(device), str(device)]
    for path in sorted(mounts):
        match mounts[path]:
            case "write":
                argv += ["--bind-try", str(path), str(path)]
            case "read":
                argv += ["--ro-bind-try", str(path), str(path)]
            case "secret":
                argv += ["--bind", str(stand_ins.blank(path)), str(path)]
            case "hidden":
                argv += ["--bind", str(stand_ins.empty(path)), str(path)]
            case _:
                copy = stand_ins.git_settings if path.is_file() else stand_ins.git_folder
                argv += ["--bind", str(copy(path)), str(path)]
    return [*argv, "--"]


def hiding_git_logins(program: str, files: Sequence[Path], stand_ins: StandIns) -> list[str]:
    """A command line that changes only those files, for a program with a sandbox of its own."""
    argv = [program, "--unshare-user", "--dev-bind", "/", "/"]
    for path in files:
        argv += ["--ro-bind", str(stand_ins.git_settings(path)), str(path)]
    return [*argv, "--"]
