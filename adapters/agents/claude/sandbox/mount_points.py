"""The empty files that the sandbox puts in the tree, which are no part of the agent's work.

They are there while a command runs, and stay if the CLI is killed.
"""

import stat
import sys
from contextlib import suppress
from pathlib import Path

from toolkit.guard.rules import names


def remove_mount_points(workspace: Path) -> None:
    for name in names("sandbox-mount-point"):
        for path in workspace.glob(name):
            with suppress(OSError):  # The command may end, and the file go, at any moment.
                status = path.lstat()
                if status.st_mode == stat.S_IFREG | 0o444 and not status.st_size:
                    path.unlink()


if __name__ == "__main__":  # Run by the child reaper, after it has killed an agent.
    remove_mount_points(Path(sys.argv[1]))
