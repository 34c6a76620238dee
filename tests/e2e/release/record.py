"""Records the files in `recorded/`: a workspace, its export and its JSON output.

Run it with the Python of a checkout of commit 2488673, from that checkout's top:

    PYTHONPATH=. .venv/bin/python PATH/TO/record.py
"""

import gzip
import json
import shutil
import signal
import socket
import tarfile
from pathlib import Path

from automata.demo.isolation import bundled_claude
from tests.support.project import BARE, CALC, FIX, Project, wait_for
from tests.support.script import FORTY_CENTS, bash, report, reviewer, say, when

RECORDED = Path(__file__).with_name("recorded")
SCRATCH = Path("/tmp/recorded")
UNITTEST = "python3 -B -S -m unittest -v"
HANG = say("Thinking.", hang=900)
LEFT_OUT = ("*.lock", "*.pid", "*.sock", "server.log", "*.sample")


def for_goal(goal, *turns, **more):
    return when(f"The goal:\n{goal}", *turns, **more)


def proposal(name):
    about = {"title": f"Write {name}", "description": f"Write the file {name}", "after": []}
    return about | {"criteria": [f"{name} is there"], "check": f"test -f {name}"}


def script(project):
    beginning = {"purpose": "Keep notes", "strategy": "One note a time", "claude_md": ""}
    beginning["missions"] = [proposal("index"), proposal("tags")]
    project.model(
        reviewer({"structured": {"directions": []}}),
        when("setting the course", {"structured": beginning}),
        when("choosing the next missions", HANG),
        for_goal("Fix add", bash(FIX)),
        for_goal("Ask first", report("question", "Which colour?")),
        for_goal("Spend much", bash("true", usage=FORTY_CENTS), repeat=True),
        for_goal("Half done", bash("echo begun > half"), HANG),
        for_goal("In my tree", bash("echo begun > mine"), HANG),
        when("Write the file index", bash("touch index")),
        when("Write the file tags", bash("echo begun > draft"), HANG),
        {"turns": [say("I changed nothing.")]},
    )


def play(project):
    def add(goal, test, *flags):
        project.automata("mission", "add", "--goal", goal, "--test", test, *flags)

    def hanging():
        prompts = [r["prompt"] for r in project.requests() if r["turn"] == 1]
        planning = any("choosing the next missions" in prompt for prompt in project.prompts())
        return planning and all(any(g in p for p in prompts) for g in ("Half done", "file tags"))

    add("Get nowhere", "test -f never", *BARE)
    add("Fix add", UNITTEST, "--no-plan")
    add("Ask first", "test -f colour", *BARE)
    add("Spend much", "test -f dear", *BARE, "--budget-usd", "0.5")
    add("Never mind", "test -f never", *BARE)
    project.automata("mission", "cancel", "M-005")
    project.automata("start", "--drain", code=1, timeout=400)
    project.automata("answer", "R-002", "yes")
    project.automata("start", "--drain", code=1, timeout=400)

    add("Half done", "test -f half -a -f whole", *BARE)
    project.automata("configure", "--purpose", "Keep my notes", "--test", UNITTEST)
    fleet = project.spawn("start", "--workers", "3")
    wait_for(hanging, 300)
    project.automata("stop")
    fleet.wait()

    test = "test -f mine -a -f finished"
    run = project.spawn(*project.run_arguments(*BARE, goal="In my tree", test=test))
    wait_for(lambda: any("In my tree" in r["prompt"] and r["turn"] for r in project.requests()))
    run.send_signal(signal.SIGINT)
    run.wait()


def anonymous(member):
    if any(Path(member.name).match(pattern) for pattern in LEFT_OUT):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def save(project):
    RECORDED.mkdir(exist_ok=True)
    shown = {" ".join(c): project.json(*c) for c in (["status"], ["inbox"], ["purpose"])}
    for name in project.missions():
        shown[f"mission show {name}"] = project.json("mission", "show", name)
    (RECORDED / "output.json").write_text(json.dumps(shown, indent=1) + "\n")
    export = project.automata("export", "-").stdout.encode()
    (RECORDED / "export.jsonl.gz").write_bytes(gzip.compress(export, mtime=0))
    project.assert_nothing_left()
    host = socket.gethostname().encode()  # RQ notes it. The file's lengths must stay right.
    for path in SCRATCH.glob("state/workspaces/*/server/*/*.aof"):
        path.write_bytes(
            path.read_bytes().replace(b"\n%b\r" % host, b"\n%b\r" % (b"x" * len(host)))
        )
    with tarfile.open(RECORDED / "workspace.tar.xz", "w:xz") as archive:
        for name in ("project", "state"):
            archive.add(SCRATCH / name, name, filter=anonymous)


if __name__ == "__main__":
    SCRATCH.mkdir()
    project = Project(SCRATCH)
    try:
        for folder in ("bin", "state"):
            (SCRATCH / folder).mkdir()
        (SCRATCH / "state/host").write_text("laptop-000001\n")
        (SCRATCH / "bin/claude").symlink_to(bundled_claude())
        project.env["PATH"] = f"{SCRATCH / 'bin'}:{project.env['PATH']}"
        project.env |= {"AUTOMATA_AGENT_CMD": "claude", "EMAIL": "owner@example.com"}
        project.commit(CALC | {".automata/config.toml": "plan = false\n"})
        script(project)
        play(project)
        save(project)
    finally:
        project.close()
    shutil.rmtree(SCRATCH)
