"""A person's own Claude Code, the real CLI, in a project that `automata setup` has prepared."""

import shlex
import subprocess

import pytest

from automata.demo.isolation import bundled_claude
from tests.support.project import BIN, FIX, UNITTEST, wait_for
from tests.support.script import always, bash, say, when
from toolkit.guard.judge import Guard
from toolkit.guard.policy import parse_policy

ADD = "automata mission add --title 'CSV' --criterion 'Quotes, commas' --goal 'Add --csv'"


def claude(project, prompt, *flags, **variables):
    argv = [bundled_claude(), "-p", prompt, "--permission-mode=dontAsk", *flags]
    env = project.env | variables
    subprocess.run(argv, cwd=project.root, env=env, input=b"", capture_output=True, check=True)


@pytest.mark.slow
def test_it_hands_off_a_goal_through_mcp_json_and_the_mission_outlives_it(project):
    gate = project.scratch / "go"
    order = {"goal": "Fix add", "test": UNITTEST, "plan": False, "trigger": False}
    project.model(
        when("Hand it off", {"tool": "mcp__automata__automata_run", "input": order}, say("Sent.")),
        always(bash(f"until [ -e {gate} ]; do sleep 0.05; done; {FIX}"), say("Done.")),
    )
    project.automata("setup")
    without_ours = [folder for folder in project.env["PATH"].split(":") if folder != str(BIN)]
    claude(project, "Hand it off", "--allowedTools=mcp__automata", PATH=":".join(without_ours))
    assert any('"M-001"' in request["last"] for request in project.requests())
    gate.touch()
    assert wait_for(lambda: project.missions()["M-001"]["outcome"]) == "passed"
    workers = [request for request in project.requests() if "Hand it off" not in request["first"]]
    assert not any("automata" in tool for request in workers for tool in request["tools"])
    project.assert_nothing_left()


@pytest.mark.slow
def test_ceo_intake_queues_a_mission_unless_automata_started_the_session(project):
    add = bash(f"{ADD} --test {shlex.quote(UNITTEST)}")
    project.model(when("<request>\nwe need CSV\n</request>", add, say("Queued.")))
    project.automata("setup")
    claude(project, "/ceo-intake we need CSV")
    claude(project, "/ceo-intake we need CSV", AUTOMATA_MISSION="M-001")
    assert "self-protection" in project.requests()[-1]["last"]
    (mission,) = project.missions().values()
    assert (mission["title"], mission["criteria"]) == ("CSV", ["Quotes, commas"])


@pytest.mark.parametrize(
    ("tool", "given", "for_a_person"),
    [
        ("Bash", {"command": ADD}, ""),
        ("Bash", {"command": f".automata/run/bin/{ADD} --test 'pytest -q' --priority 2"}, ""),
        ("Bash", {"command": f"{ADD} --test 'git push'"}, "git-push"),
        ("Bash", {"command": f"{ADD} --budget-usd none"}, "self-protection"),
        ("Bash", {"command": f"{ADD} --agent-cmd=./x"}, "self-protection"),
        ("Bash", {"command": f"{ADD} $MORE"}, "self-protection"),
        ("Bash", {"command": f"AUTOMATA_SANDBOX=off {ADD}"}, "self-protection"),
        ("Bash", {"command": f"{ADD} > .automata/config.toml"}, "self-protection"),
        ("Bash", {"command": f"{ADD}; automata answer R-001 yes"}, "self-protection"),
        ("mcp__automata__automata_run", {"goal": "x", "test": "pytest"}, ""),
        ("mcp__automata__automata_run", {"goal": "x", "test": "git push"}, "git-push"),
        ("mcp__automata__automata_reset", {}, ""),
    ],
)
def test_the_guard_lets_only_a_persons_session_hand_off_plain_work(
    tool, given, for_a_person, tmp_path
):
    def category(**who):
        guard = Guard(parse_policy(""), tmp_path / "work", tmp_path / "home", **who)
        return guard.judge(tool, given, str(tmp_path / "work")).category

    assert (category(owner_present=True), category()) == (for_a_person, "self-protection")
