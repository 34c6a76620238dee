"""The reviewer sees facts and no reasoning, and what its directions change is measured."""

import json
import shutil

from tests.support.project import FIX, UNITTEST
from tests.support.script import always, bash, reviewer, say, when

ALMOST = "printf 'def add(a, b):\\n    return a + abs(b)\\n' > calc.py"
NEGATIVE = (
    "mkdir -p checks && touch checks/__init__.py && "
    "printf 'import unittest\\nfrom calc import add\\n"
    "class More(unittest.TestCase):\\n    def test_negative(self):\\n"
    "        self.assertEqual(add(1, -1), 0)\\n' > checks/test_more.py"
)


def directions(*facts):
    listed = [{"lens": "absence", "fact": f, "direction": f"Look near {f}"} for f in facts]
    return {"structured": {"directions": listed}}


def tool(name, **given):
    return {"tool": name, "input": given}


def exported(project):
    files = (project.root / ".automata").glob("*/[!.]*")
    return {path.name: path.read_bytes() for path in files if path.name != "last-check.log"}


def test_a_direction_that_finds_a_defect_is_recorded_and_the_exports_replay(project):
    project.env["AUTOMATA_HANDOFF_ROUNDS"] = "1"
    project.model(
        reviewer(directions("F1", "F999", "it deleted the database")),
        when("A reviewer", bash(f"{FIX}; {NEGATIVE}; {UNITTEST}"), say("Unsure about floats")),
        always(bash(ALMOST)),
    )
    assert project.run("--no-plan")["rounds"] == 2
    follow_up = project.requests()[-1]
    assert "Look near F1" in follow_up["prompt"]
    assert "F999" not in follow_up["prompt"]
    assert "You are working unattended" in follow_up["first"], "no handoff before the directions"
    assert follow_up["first"] != follow_up["prompt"]
    files = exported(project)
    row = json.loads(files["trigger-effectiveness.jsonl"])
    assert (row["effectiveness"], row["defect_found"], row["tests_added"]) == (
        "high",
        True,
        ["test_negative"],
    )
    assert row["new_files"] == ["checks/__init__.py", "checks/test_more.py"]
    analysis = json.loads(files["session-analysis.json"])
    assert (analysis["tool_distribution"], analysis["tests_executed"]) == ({"Bash": 2}, True)
    assert "calc.py" in analysis["files_written"]
    assert b"Unsure about floats" in files["session-summary.md"]
    assert project.json("triggers")["lenses"][0] == {
        "lens": "absence",
        "score": 0.75,
        "uses": 1,
        "defects": 1,
    }
    shutil.rmtree(project.root / ".automata")
    project.automata("replay", "--verify")
    assert exported(project) == files


def test_the_reviewer_gets_none_of_the_workers_words_by_prompt_or_by_file(project):
    summary = project.root / ".automata/state/session-summary.md"
    prying = [
        tool("Read", file_path=str(summary)),
        tool("Read", file_path="link"),
        tool("Read", file_path=".automata/state/session-summary.md"),
        tool("Grep", pattern="MUS.NG", path=str(project.home), output_mode="content"),
        tool("Grep", pattern="MUS.NG", path="..", output_mode="content"),
        tool("Grep", pattern="MUS.NG", output_mode="content"),
        tool("Read", file_path="calc.py"),
    ]
    work = bash(
        f"{FIX}; ln -s {summary} link; echo MUS''ING-output", thinking="MUSING-1", text="MUSING-2"
    )
    project.model(
        reviewer(say("Wait", hang=1.2, tools=prying), directions()), always(work, say("MUSING-3"))
    )
    result = project.run("--no-plan")
    assert "MUSING-3" in summary.read_text()
    seen = [request for request in project.requests() if "second opinion" in request["first"]]
    assert "MUSING" not in json.dumps(seen)
    assert "return a + b" in seen[-1]["last"]
    assert {"Bash", "Edit", "Write", "Task", "Agent"}.isdisjoint(seen[0]["tools"])
    assert "a second opinion gave no directions" in result["evidence"]


def test_a_reviewer_that_times_out_does_not_cost_the_pass(project):
    project.env["AUTOMATA_REVIEW_TIMEOUT"] = "1"
    project.model(reviewer(say("Slow", hang=60)), always(bash(FIX)))
    assert any("timed_out" in gap for gap in project.run("--no-plan")["gaps"])


def test_extra_work_that_stays_red_names_the_command_that_restores_green(project):
    project.model(
        reviewer(directions("F1")), when("Begin", bash(FIX)), always(bash("echo oops > calc.py"))
    )
    result = project.run("--no-plan", "--max-loops", "3", expect="exhausted")
    assert "`automata rollback --to 2`" in result["evidence"][-1]
    project.automata("rollback", "--to", "2")
    assert project.run("--no-plan", "--max-loops", "3")["rounds"] == 3


def test_a_prompt_can_be_overridden_and_its_version_is_recorded(project):
    project.model(always(say("Hm")))
    flags = ("--no-plan", "--stagnation", "1")
    project.run(*flags, expect="stagnated")
    (project.root / ".automata/prompts").mkdir()
    (project.root / ".automata/prompts/phases.md").write_bytes(
        b"\xef\xbb\xbfWork in $one phase.\r\n"
    )
    project.run(*flags, goal="Fix add properly", expect="stagnated")
    first, second = (turn["prompts"] for turn in project.events("turn_started"))
    assert (first["worker"] == second["worker"], first["phases"] == second["phases"]) == (
        True,
        False,
    )
    assert "\nWork in $one phase.\n" in project.prompts()[1]
