"""A batch through the commands: confined, killed during its check, and then partly reverted."""

import pytest

from tests.support.project import BARE, wait_for

BRANCH, MISSIONS = "automata/landed", 5
AGENT = """sh -c 'touch "$AUTOMATA_MISSION"'"""


@pytest.mark.slow
def test_a_batch_outlives_its_checker_and_each_member_keeps_its_diff_and_revert(project):
    gate, entered = project.scratch / "gate", project.scratch / "entered"
    settings = {"AGENT": "command", "AGENT_CMD": AGENT, "SANDBOX": "auto"}
    settings |= dict.fromkeys(("BUDGET_USD", "DAILY_BUDGET_USD"), "none")
    project.env |= {f"AUTOMATA_{name}": value for name, value in settings.items()}
    wait = f"touch {entered}; until test -e {gate}; do sleep 0.05; done"
    check = f"if test $(ls | grep -c ^M-) -gt 1; then {wait}; fi"  # Only merged work waits.
    for number in range(MISSIONS):
        project.automata("mission", "add", "--goal", f"Note {number}", "--test", check, *BARE)
    fleet = project.spawn("start", "--drain", "--workers", str(MISSIONS))
    wait_for(lambda: sum(bool(c.get("green")) for c in project.checks()) == MISSIONS, 120)
    wait_for(entered.exists)
    project.process("fleet.member checker").kill()
    gate.touch()
    assert fleet.wait(120) == 0

    assert project.git("rev-list", "--count", f"main..{BRANCH}") == str(MISSIONS)
    landing, *_ = (each for each in project.events("landing_finished") if each.get("tip"))
    name = landing["mission"]
    assert any(landing["tip"][:12] in line for line in project.missions()[name]["evidence"])
    diff = project.automata("mission", "diff", name).stdout
    assert (diff.count("diff --git"), f"b/{name}" in diff) == (1, True)
    project.automata("mission", "revert", name)
    left = {path for path in project.git("ls-tree", "--name-only", BRANCH).split() if "M-" in path}
    assert left == project.missions().keys() - {name}
    project.automata("replay", "--verify")
