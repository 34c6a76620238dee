"""A plain-command agent that plays the scripted model's rules: plain_agent.py RULES LOG."""

import json
import subprocess
import sys
import time
from pathlib import Path

prompt = sys.stdin.read()
with Path(sys.argv[2]).open("a") as log:
    print(json.dumps(prompt), file=log)
rules = json.loads(Path(sys.argv[1]).read_text())
for turn in next(r for r in rules if r.get("match", {}).get("prompt", "") in prompt)["turns"]:
    time.sleep(turn.get("hang", 0))
    if "tool" in turn:
        subprocess.run(turn["input"]["command"], shell=True, stdout=subprocess.DEVNULL)
    elif "error" in turn:
        sys.exit(turn["error"]["message"])
    else:
        print(json.dumps(turn["structured"]) if "structured" in turn else turn["text"])
