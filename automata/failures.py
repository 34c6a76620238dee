"""What an entry point tells the user when the set-up or the system is at fault, not Automata."""

import errno

from toolkit.errors import SetupError

# An error in writing to a file that is already open, such as standard output, names no file.
WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def explain(error: SetupError | OSError) -> str:
    """The cause, and what to do."""
    if isinstance(error, SetupError):
        return str(error)
    if error.filename is not None:
        return f"{error.filename}: {error.strerror}. Fix that, and try again."
    if error.errno in WRITE_ERRORS:
        return (
            f"A write failed: {error.strerror}. Make room, or send the output elsewhere. "
            "Whatever was done before that stands."
        )
    return f"{error.strerror or error}. `automata doctor` checks the set-up."
