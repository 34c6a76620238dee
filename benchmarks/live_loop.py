"""The floor of a round: one live `claude` and the check, with no supervision. CHECK CLAUDE..."""

import json
import subprocess
import sys

check, *claude = sys.argv[1:]
claude += ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
message = json.dumps({"type": "user", "message": {"role": "user", "content": "Go on"}})
with subprocess.Popen(claude, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as agent:
    while subprocess.run(check, shell=True).returncode:
        print(message, file=agent.stdin, flush=True)
        next(line for line in agent.stdout if json.loads(line)["type"] == "result")
