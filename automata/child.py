"""Runs one of Automata's helper programs: python -m automata.child MODULE [ARGUMENT...]"""

import runpy
import sys

from automata.__main__ import prefer_own_packages

# Not any module: this must be no way to the command line that the guard does not know.
PROGRAMS = (
    "adapters.agents.claude.sandbox.mount_points",
    "automata.fleet.member",
    "automata.mcp.detached",
)

if __name__ == "__main__":
    if not sys.argv[1:] or sys.argv[1] not in PROGRAMS:
        sys.exit(f"automata.child runs only {', '.join(PROGRAMS)}.")
    prefer_own_packages()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
