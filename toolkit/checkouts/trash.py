"""Deleting a checkout without waiting for it. One with installed packages takes seconds."""

import subprocess
import threading
import uuid
from pathlib import Path

PREFIX = ".trash-"
# Only folders are made writable: a file may be a hard link into a package manager's cache.
_DELETE = 'rm -rf "$@" || { find "$@" -type d -exec chmod u+rwx {} \\; ; rm -rf "$@"; }'


def throw_away(folder: Path) -> None:
    """Frees the folder's path at once, and deletes it in the background.

    So are any that a crash left beside it. The deletion goes on if this process ends.
    """
    folder.rename(folder.with_name(PREFIX + uuid.uuid4().hex))
    deletion = subprocess.Popen(
        ["/bin/sh", "-c", _DELETE, "sh", *folder.absolute().parent.glob(f"{PREFIX}*")],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=deletion.wait, daemon=True).start()
