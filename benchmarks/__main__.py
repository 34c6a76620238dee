"""The speed table of docs/measurements.md, with its baselines: python -m benchmarks [ralph]"""

import subprocess
import sys

PEER = ["--ralphify", sys.argv[1]] if sys.argv[1:] else []
for name, *arguments in (
    ["rounds", *PEER],
    ["rounds", "--sandbox", "--runs", "3"],
    ["rounds", "--files", "20000", "--runs", "3"],
    ["landings"],
    ["footprint"],
    ["replay", "100000"],
    ["replay", "1000000"],
    ["calls"],
    ["guard"],
    ["output"],
    ["integrity_speed"],
    ["long_log"],
    ["large_inputs", "files", "backlog", "requests"],
    ["suite_runs"],
):
    print(f"\n# python -m benchmarks.{name} {' '.join(arguments)}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
