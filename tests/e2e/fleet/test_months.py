"""A fleet's life in small, with the real command line, server, git and Claude Code."""

import json
import time

import pytest

from tests.support.planner_answers import beginning, change, mission, refill, retrospect, ruling
from tests.support.project import wait_for
from tests.support.script import always, bash, error, report, say, when
from toolkit.shell.joining import both_must_pass

NOTE = bash("mktemp note-XXXXXX")
WORDS = "Keep my notes in order"
LIMITED = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
}


class SoonOver:
    """A reset time, as of the moment at which the header is sent."""

    def __str__(self):
        return str(int(time.time()) + 4)


def answers(prompt, answer):
    return {"match": {"prompt": prompt, "turn": 0}, "turns": [{"structured": answer}], "times": 1}


def script():
    def planned(*titles):
        return answers("choosing the next missions", refill(*map(mission, titles)))

    first = (mission("aa", "ls note-*"), mission("bb"), mission("cc", "git push"))
    drifted = retrospect(mission("mend"), drift="Notes pile up unsorted", lessons=["Sort first"])
    limit = error(429, headers=LIMITED | {"anthropic-ratelimit-unified-reset": SoonOver()})
    return (
        answers("You are ruling on a change", ruling()) | {"times": 3},
        # These come first because their prompt quotes all the others.
        answers("3 missions met rejection:guard-git", change("prompt", "Commit only.", "phases")),
        answers("3 missions met rejection:guard-secret", change("strategy", "Rush.")),
        answers("3 missions met stall:exhausted", change("setting", "off", "sandbox")),
        answers("setting the course", beginning(*first, claude_md="Notes are text files.")),
        planned("dd", "ee", "ff"),
        planned("gg", "hh", "ii"),
        planned("jj", "kk", "ll"),
        planned("AA", "the bb", "jj!"),
        answers("looking back", drifted),
        {"match": {"tools": "StructuredOutput"}, "turns": [{"text": "Answered."}]},
        when("left conflicts in shared", bash("printf 'bb\\ncc\\n' > shared")),
        when(
            "The goal:\nWrite bb",
            bash("echo bb > shared; touch broken"),
            report("question", "Like so?"),
            times=2,
        ),
        when("The owner answered: Like so", bash("rm broken")),
        when("The goal:\nWrite cc", bash("git push"), bash("echo cc > shared")),
        when("The goal:\nWrite kk", limit, times=1),
        when("The strategy:\nRush.", bash("touch broken")),
        when("The check is red", say("I see nothing wrong.")),
        when("The goal:\nWrite mend", NOTE),
        when(["Commit only.", "The goal:\nWrite kk"], NOTE),
        when(["Commit only.", "The goal:\nWrite ll"], NOTE),
        when("Commit only.", bash("cat .env"), NOTE),
        always(bash("git push"), NOTE),
    )


@pytest.mark.timeout(400)
@pytest.mark.slow
def test_from_init_through_thirteen_missions_to_idling(empty):
    project = empty
    project.env["CLAUDE_CODE_OAUTH_TOKEN"] = project.env.pop("ANTHROPIC_API_KEY")
    project.automata("init")
    project.automata("configure", "--purpose", WORDS, "--test", "test ! -f broken")
    project.env |= {"AUTOMATA_PLAN": "no", "AUTOMATA_TRIGGER": "no", "AUTOMATA_MAX_LOOPS": "3"}
    project.env |= {"AUTOMATA_STAGNATION": "0", "AUTOMATA_FLAKY_RERUNS": "0"}
    project.model(*script())
    fleet = project.spawn("start")

    def said(text):
        def heard():
            told = fleet.log.read_text()
            assert fleet.poll() is None, told
            assert "could not handle" not in told, told
            assert text in told or "is idle" not in told, told
            return text in told

        wait_for(heard, 240)

    said("failed in a row")
    said("I-002 is undone")
    project.automata("answer", "R-001", "Like so")
    project.automata("resume")
    said("is idle, at no cost: it proposed only what has been done")
    spent = len(project.requests())
    project.automata("stop")
    assert fleet.wait() == 0

    missions, purpose = project.missions(), project.json("purpose")
    outcomes = {m["title"]: m["outcome"] for m in missions.values()}
    assert outcomes == {
        **dict.fromkeys(("aa", "bb", "cc", "dd", "ee", "ff", "gg", "kk", "ll", "mend"), "passed"),
        **dict.fromkeys(("hh", "ii", "jj"), "exhausted"),
    }
    assert missions["M-001"]["test"] == both_must_pass("test ! -f broken", "ls note-*")
    assert missions["M-003"]["test"] == "test ! -f broken"
    assert project.read("shared") == "bb\ncc\n"
    assert project.read("CLAUDE.md") == "Notes are text files.\n"
    assert project.git("status", "--porcelain") == ""

    assert [i["status"] for i in purpose["improvements"]] == ["kept", "reverted", "dropped"]
    assert (purpose["words"], purpose["strategy"]) == (WORDS, "One note a time")
    assert project.read(".automata/prompts/phases.md") == "Commit only.\n"
    assert not (project.root / ".automata/learned/strategy.md").exists()
    subjects = project.git("log", "--reverse", "--format=%s").splitlines()
    ours = [subject for subject in subjects if "I-00" in subject]
    assert ours == ["Try I-001: prompt phases", "Try I-002: strategy", "Revert I-002: strategy"]
    assert subjects.index("mend") < subjects.index("ll")
    assert "drifted from the purpose: Notes pile up" in fleet.log.read_text()
    last = next(prompt for prompt in project.prompts() if "The goal:\nWrite ll" in prompt)
    assert all(
        part in last for part in ("Keep notes", "One note a time", "Sort first", "mend (passed)")
    )

    shown = project.automata("purpose").stdout
    assert all(part in shown for part in ("+ Commit only.", "- One note a time", "more missions"))
    assert "limit" in [wait["kind"] for wait in project.events("wait_started")]
    assert len(project.requests()) == spent
    history = json.loads(project.git("show", "automata/state:missions.json"))
    assert history["missions"] == list(missions.values())
    project.automata("replay", "--verify")
    project.assert_nothing_left()
