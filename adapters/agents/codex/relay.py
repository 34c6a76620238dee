"""The program of Codex's hooks: it passes the input to the runner, and exits as it is told.

It starts twice for each tool call, so it imports nothing of ours. Any failure, silence from the
runner included, must end in a status other than 0, which the hook's command turns into a denial.
Nothing goes to standard output, which is shared with whatever the user's shell prints as it starts.
"""

import os
import socket
import sys

ADDRESS = "AUTOMATA_HOOK_SOCKET"
GO_ON, OBJECT = b"+", b"-"  # The first byte of an answer. The rest is for the model.
OBJECTED = 3

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as runner:
        runner.connect(os.environ[ADDRESS])
        runner.sendall(sys.stdin.buffer.read())
        runner.shutdown(socket.SHUT_WR)
        answer = runner.makefile("rb").read()
    sys.stderr.buffer.write(answer[1:])
    sys.exit({GO_ON: 0, OBJECT: OBJECTED}.get(answer[:1], 1))
