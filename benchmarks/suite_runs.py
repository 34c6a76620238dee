"""How often a project's suite runs, and what that costs, beside a shell loop over the same CLI.

    python -m benchmarks.suite_runs [counts] [red] [waste] [missions] [--scale 0.2]

The suite keeps the count itself: its slow test, which no mission touches, marks a whole run.
`red` is the time from the agent's last reply to its next prompt, with a suite of a minute.
`waste` is what it costs that the reviewer and the judge do not wait for a slow suite.
`missions` is eight missions of three rounds with no plan, a 30 s suite and 5 s replies.
`--scale` shortens the times. The sandbox is off, as in the loop; all else is the default.
"""

import argparse
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from actors.checker.verification.preview import WORTH_SECONDS
from automata.demo.isolation import bundled_claude
from tests.support.project import PYTEST, Project
from tests.support.script import always, bash, judgement, reviewer, say, verifier, when

TOOLS = "--permission-mode dontAsk --allowedTools Bash"
CONFTEST = """\
import os


def pytest_terminal_summary(terminalreporter):
    reports = [each for group in terminalreporter.stats.values() for each in group]
    whole = any("test_slow" in each.nodeid for each in reports if getattr(each, "when", ""))
    with open(os.environ["RUNS"], "a") as runs:
        runs.write("whole\\n" if whole else "selected\\n")
"""
STEP = "echo 'VALUE += 1' >> $name.py"
TEST = (
    'printf "import $name\\n\\n\\ndef test_$name():\\n    assert $name.VALUE == {rounds}\\n"'
    " > tests/test_$name.py"
)
NAMES = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]


@contextmanager
def slow_project(seconds):
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        slow = f"import time\n\n\ndef test_slow():\n    time.sleep({seconds})\n"
        sources = {f"{name}.py": "VALUE = 0\n" for name in NAMES}
        project.commit({"conftest.py": CONFTEST, "tests/test_old.py": slow, **sources})
        del project.env["AUTOMATA_VERIFY_SPEC"]
        project.env["RUNS"] = str(project.scratch / "runs")
        yield project


def goal(name):
    return f"Raise {name}"


def script(project, rounds, reply=0.0, *, plan, also="true"):
    """An agent that writes one test, in its plan or its first round, and needs so many rounds."""
    note = "$(git rev-parse --git-dir)/name"  # Not every prompt repeats the goal.
    test = TEST.format(rounds=rounds) + ("" if plan else f"; {STEP}")
    work = f"name=$(cat {note}); if [ -f tests/test_$name.py ]; then {STEP}; else {test}; fi"
    work = f"{also}; {work}"
    done = say("Done.", hang=reply)
    project.model(
        reviewer({"structured": {"directions": []}, "hang": reply}),
        verifier(judgement(True) | {"hang": reply}),
        *(when(goal(n), bash(f"echo {n} > {note}; {work}", hang=reply), done) for n in NAMES),
        always(bash(work, hang=reply), done),
    )


def take_counts(project):
    runs = Path(project.env["RUNS"])
    lines = runs.read_text().split()
    runs.unlink()
    return lines.count("whole"), lines.count("selected")


def shell_loop(project, names, **_):
    """Each goal in turn. With a plan, its first run of the suite sees the new test fail."""
    claude = f"{bundled_claude()} {TOOLS}"
    for name in names:
        session = uuid.uuid4()
        again = f"{claude} --resume {session} -p 'Go on'"
        first = f"{claude} --session-id {session} -p '{goal(name)}'"
        loop = f"{first}; for _ in 1 2 3; do {PYTEST} && exit; {again}; done; false"
        subprocess.run(
            ["sh", "-c", loop],
            cwd=project.root,
            env=project.env,
            input=b"",
            capture_output=True,
            check=True,
        )


def foreground(project, names, *, plan):
    (name,) = names
    flags = () if plan else ("--no-plan",)
    project.run(*flags, goal=goal(name), test=PYTEST, timeout=None)


def queued(project, names, *, plan, workers=1):
    for name in names:
        flags = () if plan else ("--no-plan",)
        project.automata("mission", "add", "--goal", goal(name), "--test", PYTEST, *flags)
    began = time.monotonic()
    project.automata("start", "--drain", "--workers", str(workers), timeout=None)
    seconds = time.monotonic() - began
    outcomes = {mission["outcome"] for mission in project.missions().values()}
    assert outcomes == {"passed"}, project.automata("log").stdout
    return seconds


def counts(_scale):
    print("One round with a plan: runs of the whole suite, and of selected tests")

    def row(title, project, tool, names, **options):
        tool(project, names, plan=True, **options)
        print("  {:44}{:3} whole {:3} selected".format(title, *take_counts(project)), flush=True)

    for title, tool, names, options in (
        ("shell loop", shell_loop, NAMES[:1], {}),
        ("run", foreground, NAMES[:1], {}),
        ("queued", queued, NAMES[:1], {}),
        ("shell loop, four in turn", shell_loop, NAMES[:4], {}),
        ("queued, four side by side", queued, NAMES[:4], {"workers": 4}),
    ):
        with slow_project(0) as project:
            script(project, rounds=1, plan=True)
            row(title, project, tool, names, **options)
            if title == "queued":
                row("queued, after a landing", project, queued, NAMES[1:2])


def red(scale):
    suite, times = 60 * scale, {}
    for tool in (shell_loop, foreground, queued):
        with slow_project(suite) as project:
            script(project, rounds=2, plan=False)
            tool(project, NAMES[:1], plan=False)
            requests = project.requests()
            second = next(i for i, each in enumerate(requests) if i and each["turn"] == 0)
            times[tool] = requests[second]["time"] - requests[second - 1]["time"]
    print(f"Time to learn that a round is red, with a suite of {suite:g} s")
    for tool, seconds in times.items():
        print(f"  {tool.__name__:12}{seconds:7.1f} s ({seconds / times[shell_loop]:.2f} x)")


def waste(_scale):
    """The agent's own test is green in its first round. It may break an old one, and mend it."""
    fragile = "import os\n\n\ndef test_fragile():\n    assert not os.path.exists('broken')\n"
    breaks = "if [ -f broken ]; then rm broken; exit; fi; touch broken"

    def requests(suite, also):
        with slow_project(suite) as project:
            project.commit({"tests/test_fragile.py": fragile})
            script(project, rounds=1, plan=False, also=also)
            queued(project, NAMES[:1], plan=False)
            return len(project.requests())

    print("Model requests of a mission, if the reviewer and the judge overlap the suite or wait")
    for title, also in (("the suite is green", "true"), ("it is red at first", breaks)):
        overlap, wait = (requests(suite, also) for suite in (WORTH_SECONDS, 0))
        print(f"  {title:20}{overlap:3} overlapping {wait:3} waiting", flush=True)


def missions(scale):
    """The three ways run at the same time, since each mostly sleeps."""
    suite, reply = 30 * scale, 5 * scale

    def measure(workers):
        with slow_project(suite) as project:
            script(project, rounds=3, reply=reply, plan=False)
            if workers:
                return queued(project, NAMES, plan=False, workers=workers), take_counts(project)
            began = time.monotonic()
            shell_loop(project, NAMES, plan=False)
            return time.monotonic() - began, take_counts(project)

    print(f"Eight missions of three rounds, with a suite of {suite:g} s and {reply:g} s replies")
    ways = {"shell loop": 0, "one worker": 1, "four workers": 4}
    with ThreadPoolExecutor(len(ways)) as pool:
        results = dict(zip(ways, pool.map(measure, ways.values()), strict=True))
    loop, _ = results["shell loop"]
    for title, (seconds, (whole, selected)) in results.items():
        runs = f"{whole} whole, {selected} selected"
        print(f"  {title:13}{seconds:7.1f} s ({seconds / loop:.2f} x), {runs}")


def main():
    parts = {part.__name__: part for part in (counts, red, waste, missions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--scale", type=float, default=1.0)
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part called {min(unknown)}")
    for name in options.parts or parts:
        parts[name](options.scale)


if __name__ == "__main__":
    main()
