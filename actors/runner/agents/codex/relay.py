"""The program of Codex's hooks: it passes the input to the runner, and prints the answer.

It starts twice for each tool call, so it imports nothing of ours. Any failure, silence from the
runner included, must end in a status other than 0, which the hook's command turns into a denial.
"""

import os
import socket
import sys

ADDRESS = "AUTOMATA_HOOK_SOCKET"

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as runner:
        runner.connect(os.environ[ADDRESS])
        runner.sendall(sys.stdin.buffer.read())
        runner.shutdown(socket.SHUT_WR)
        answer = runner.makefile("rb").read()
    sys.stdout.buffer.write(answer)
    sys.exit(0 if answer else "Automata did not answer.")
