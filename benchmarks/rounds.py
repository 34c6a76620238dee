"""A round and a launch, through `automata run`, beside a shell loop over the same CLI and model.

    python -m benchmarks.rounds [--runs 7] [--files 20000] [--sandbox] [--ralphify PATH]
                                [--scratch /var/tmp]

A round is one Bash call and a check, timed between its first request and the next round's.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

from automata.demo.isolation import bundled_claude
from tests.support.project import AUTOMATA, BARE, Project
from tests.support.script import always, bash, say
from toolkit.sandbox.probe import sandbox_unavailable

ROUNDS = 13
TEST = f'test "$(wc -l < progress)" -ge {ROUNDS} || {{ wc -l progress; false; }}'
TOOLS = "--permission-mode dontAsk --allowedTools Bash"
# Not /tmp, which commands may write to. Claude Code guards its own files in a home folder there
# with about 75 more mounts for each Bash call, and no real home folder lies there.
SCRATCH = "/var/tmp"


def automata(project, options):
    project.env["AUTOMATA_SANDBOX"] = "required" if options.sandbox else "off"
    return [AUTOMATA, *project.run_arguments(*BARE, f"--max-loops={ROUNDS}", test=TEST)]


def shell_loop(project, options):
    sandbox = json.dumps({"sandbox": {"enabled": options.sandbox, "failIfUnavailable": True}})
    claude = f"{bundled_claude()} -p 'Go on' {TOOLS} --settings '{sandbox}'"
    session = uuid.uuid4()
    return [
        "sh",
        "-c",
        f"{claude} --session-id {session}; until {TEST}; do {claude} --resume {session}; done",
    ]


def live_loop(project, options):
    program = Path(__file__).with_name("live_loop.py")
    return [sys.executable, program, TEST, bundled_claude(), *TOOLS.split()]


def ralphify(project, options):
    project.write({"check.sh": TEST})
    commands = "commands:\n  - name: test\n    run: sh check.sh"
    agent = f"agent: {bundled_claude()} -p {TOOLS}"
    recipe = f"---\n{agent}\n{commands}\n---\nGo on {{{{ commands.test }}}}\n"
    project.write({"RALPH.md": recipe})
    return [options.ralphify, "run", ".", "-n", str(ROUNDS)]


def measure(tool, options):
    """Milliseconds: each round, and from launch to the first request; and `git status`."""
    with (
        tempfile.TemporaryDirectory(dir=options.scratch) as scratch,
        closing(Project(Path(scratch))) as project,
    ):
        files = {f"src/{n // 100}/{n}.py": f"N = {n}\n" for n in range(options.files)}
        project.commit(files | {"progress": ""})
        time.sleep(1.1 if options.files else 0)  # Until git trusts the files' times.
        status = statistics.median(timed(project, ["git", "status"]) for _ in range(5))
        project.model(always(bash("echo x >> progress"), say("Done")))
        argv, launched = tool(project, options), time.time()
        timed(project, argv)
        starts = [request["time"] * 1000 for request in project.requests() if request["turn"] == 0]
    assert len(starts) == ROUNDS, f"{tool.__name__} made {len(starts)} rounds"
    return [b - a for a, b in itertools.pairwise(starts)], starts[0] - launched * 1000, status


def timed(project, argv):
    began = time.perf_counter()
    subprocess.run(
        argv,
        cwd=project.root,
        env=project.env,
        input=b"",
        capture_output=True,
        check=True,
        timeout=120,
    )
    return (time.perf_counter() - began) * 1000


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--files", type=int, default=0)
    parser.add_argument("--sandbox", action="store_true", help="for Automata and the shell loop")
    parser.add_argument("--ralphify", help="the path of its `ralph` command")
    parser.add_argument("--scratch", default=SCRATCH, help="where the project and home folder go")
    options = parser.parse_args(arguments)
    if options.sandbox and (reason := sandbox_unavailable()):
        print(f"Not measured: {reason}")
        return
    tools = [
        shell_loop,
        *[live_loop] * (not options.sandbox),
        automata,
        *([ralphify] if options.ralphify else []),
    ]
    seen = {tool: [] for tool in tools}
    for _, tool in itertools.product(range(options.runs), tools):
        seen[tool].append(measure(tool, options))
    median = statistics.median
    rounds = {tool: median(ms for run in seen[tool] for ms in run[0]) for tool in tools}
    launches = {tool: median(run[1] for run in seen[tool]) for tool in tools}
    print(
        f"{options.files} files, sandbox {'on' if options.sandbox else 'off'}, {options.runs} runs"
    )
    for tool in tools:
        figures = (
            f"{name} {ms[tool]:6.1f} ms ({ms[tool] / ms[shell_loop]:.2f} x)"
            for name, ms in (("round", rounds), ("launch", launches))
        )
        print(f"{tool.__name__:11}", *figures, sep="   ")
    handoffs = median(ms for run in seen[automata] for ms in run[0][3::4])
    status = median(run[2] for run in seen[automata])
    print(f"a round with a handoff: {handoffs:.1f} ms")
    means = {tool: statistics.mean(ms for run in seen[tool] for ms in run[0]) for tool in tools}
    print(f"the mean round: {means[automata]:.1f} ms ({means[automata] / means[shell_loop]:.2f} x)")
    if options.files and live_loop in rounds:
        # A session's first round is slower in the agent itself, and its fourth has the handoff.
        within = median(ms for run in seen[automata] for ms in run[0][1::4] + run[0][2::4])
        for name, ms in (("the median round", rounds[automata]), ("one within a session", within)):
            share = ms - rounds[live_loop]
            print(f"share of {name}: {share:.1f} ms, {share / status:.1f} x git status")
        print(f"git status: {status:.1f} ms")


if __name__ == "__main__":
    main()
