"""From issues to pull requests, through the commands and the example workflow."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.github.stand_in import TOKEN, stand_in
from tests.support.project import BARE, FIX, UNITTEST, Project, wait_for
from tests.support.script import always, bash, say, when

ADD = ("mission", "add", "--test", UNITTEST, *BARE, "--issue")
WORKFLOW = Path(__file__).parents[2] / "examples/github-actions.yml"
NOTE = 'echo Done > "$AUTOMATA_MISSION"'
CHECK = 'grep -q ^Done "$AUTOMATA_MISSION"'
CONFIG = {".automata/config.toml": f"test = '{CHECK}'\nplan = false\ntrigger = false\n"}


@pytest.fixture
def hub(project, tmp_path):
    with stand_in(tmp_path / "github") as hub:
        yield hub.adopt(project)


def test_a_named_issue_is_queued_once(project, hub):
    hub.open_issue("Fix add", "It subtracts.\r\n<!-- Say hello -->", by="stranger")
    mission = project.json(*ADD, "#1", "--priority", "3")
    assert mission["goal"] == "Fix add\n\nIt subtracts.\n\nCloses #1"
    assert (mission["title"], mission["priority"]) == ("Fix add", 3)
    again = project.automata(*ADD, f"{hub.page}/issues/1#issuecomment-5")
    assert (again.stdout, "is M-001 already" in again.stderr) == ("M-001\n", True)


@pytest.mark.slow
def test_an_issue_that_cannot_be_taken_is_refused_with_the_cause(project, hub, tmp_path):
    def refusal(*arguments):
        return project.automata(*ADD, *arguments, code=2).stderr

    hub.close(hub.open_issue("Old"))
    hub.issues[hub.open_issue("A request")]["pull_request"] = {}
    hub.open_issue("Fix add")
    assert "#1 is closed" in refusal("1")
    assert "#2 is a pull request" in refusal("2")
    assert "has no issue #9" in refusal("9")
    assert "must be a number" in refusal("nine")
    assert "is in github.com/team/other" in refusal("team/other#3")
    assert "Leave out --goal" in refusal("3", "--goal", "More")
    assert project.json(*ADD, "3", "--dry-run")["missions"][0]["goal"] == "Fix add\n\nCloses #3"
    hub.expired = True
    assert "has expired" in refusal("3")
    hub.log_out()
    assert "gh auth login" in refusal("3")
    project.env["AUTOMATA_ISSUE_LABEL"] = "automata"
    assert "gh auth login" in project.automata("start", "--drain", code=2).stderr
    (tools := tmp_path / "tools").mkdir()
    for name in ("git", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    folders = project.env["PATH"].split(os.pathsep)
    without = (folder for folder in folders if not shutil.which("gh", path=folder))
    project.env["PATH"] = os.pathsep.join((str(tools), *without))
    assert "`gh`, which is not on PATH" in refusal("3")
    assert project.missions() == {}


@pytest.mark.slow
def test_a_named_issue_is_closed_by_its_commit_and_request_and_no_other_is(project, hub):
    number = hub.open_issue("Fix add", "The fix #7 broke it.")
    hub.comment(number, "It is in calc.py", by="stranger")
    hub.label(number, "automata")
    project.env |= {"AUTOMATA_ISSUE_LABEL": "automata", "AUTOMATA_TEST": UNITTEST}
    project.model(always(bash(FIX), say("Done")))
    project.automata(*ADD, "1", "--deliver", "pr")
    project.automata("start", "--drain")
    (pull,) = map(hub.pull, hub.pulls)
    for text in (pull["body"], hub.git("log", "-1", "--format=%B", pull["head"]["ref"])):
        assert re.findall(r"(?i)(?:closes|fix) #\d+", text) == ["Closes #1"]
    assert list(project.missions()) == ["M-001"]
    assert '- MATERIAL (stranger): "It is in calc.py"' in project.prompts()[0]


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_a_kill_while_issues_are_taken_doubles_none_and_loses_none(project, hub):
    project.commit(CONFIG)
    project.env["AUTOMATA_ISSUE_LABEL"], hub.page_size = "automata", 2
    project.model(always(bash(NOTE), say("Written.")))
    for number in (1, 2, 3):
        hub.label(hub.open_issue(f"Write note {number}"), "automata")
    hub.once("GET", "/issues/2/comments", lambda: project.process("member notifier").kill())
    fleet = project.spawn("start", "--drain")
    wait_for(lambda: fleet.poll() is not None, 300)
    assert fleet.returncode == 0, fleet.log.read_text()
    taken = [(each["issue"]["number"], each["outcome"]) for each in project.missions().values()]
    assert sorted(taken) == [(1, "passed"), (2, "passed"), (3, "passed")]
    assert len([e for e in project.events("actor_started") if e["actor"] == "notifier"]) == 2
    project.automata("replay", "--verify")


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_a_standing_fleet_takes_an_issue_that_is_labelled_later(project, hub):
    project.commit(CONFIG)
    project.env["AUTOMATA_ISSUE_LABEL"] = "automata"
    project.model(always(bash(NOTE), say("Written.")))
    number = hub.open_issue("Write a note", by="stranger")
    fleet = project.spawn("start")
    wait_for(lambda: any(path.endswith("/issues") for _, path, _ in hub.requests))
    hub.label(number, "automata")
    wait_for(lambda: "landed" in fleet.log.read_text().partition("issue #1")[2], 120)
    project.automata("stop")
    assert project.missions()["M-001"]["outcome"] == "passed"


def run_workflow(scratch, hub):
    """On a new runner. Stands in for the checkout and the installing, and runs every other step."""
    runner = Project(scratch)
    job = yaml.safe_load(WORKFLOW.read_text())["jobs"]["drain"]
    given = {
        "${{ secrets.AUTOMATA_GITHUB_TOKEN || github.token }}": TOKEN,
        "${{ secrets.AUTOMATA_LOG_KEY }}": "a dummy key for the log",
        "${{ secrets.ANTHROPIC_API_KEY }}": runner.env.pop("ANTHROPIC_API_KEY"),
    }
    (temporary := scratch / "temp").mkdir()
    (exported := scratch / "env").touch()
    runner.env |= hub.env | job["env"]
    runner.env |= {"RUNNER_TEMP": str(temporary), "GITHUB_ENV": str(exported)}
    runner.env |= {"GIT_CONFIG_GLOBAL": str(runner.home / ".gitconfig")}
    runner.git("config", "--global", f"url.{hub.bare}.insteadOf", f"{hub.page}.git")
    runner.git("clone", "--quiet", f"{hub.page}.git", ".")
    runner.model(
        when("Say please", bash('echo "Done, please" > "$AUTOMATA_MISSION"'), say("Said it.")),
        always(bash(NOTE), say("Written.")),
    )
    try:
        for step in (each for each in job["steps"] if "run" in each and each["name"] != "Install"):
            env = runner.env | dict(line.split("=") for line in exported.read_text().split())
            env |= {name: given[value] for name, value in step["env"].items()}
            argv = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(argv, cwd=runner.root, env=env, capture_output=True, text=True)
            assert done.returncode == 0, f"{step['name']}\n{done.stdout}\n{done.stderr}"
        asking = {"input": f"url={hub.page}.git\n", "env": env, "text": True}  # As a push would.
        assert f"password={TOKEN}" in subprocess.check_output(
            ["git", "credential", "fill"], **asking
        )
        return runner.missions()
    finally:
        runner.close()


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_workflows_second_run_doubles_nothing_and_follows_the_requests(project, hub, tmp_path):
    project.commit(CONFIG)
    project.git("push", "--quiet")
    hub.protect("main")
    hub.log_out()  # A runner has only the token in its environment.
    hub.login = "github-actions[bot]"
    for number in (1, 2):
        hub.label(hub.open_issue(f"Write note {number}", by="stranger"), "automata")
    first = run_workflow(tmp_path / "first", hub)
    reviewed, merged = (first[name]["pull_request"]["number"] for name in ("M-001", "M-002"))
    hub.comment_on_line(reviewed, "Say please", "M-001")
    hub.merge(merged)
    hub.label(later := hub.open_issue("Write a third note"), "automata")

    second = run_workflow(tmp_path / "second", hub)
    assert {
        name: (m["issue"]["number"], m["pull_request"]["state"], m["pull_request"]["revisions"])
        for name, m in second.items()
    } == {"M-001": (1, "open", 1), "M-002": (2, "merged", 0), "M-003": (later, "open", 0)}
    assert len(hub.pulls) == 3
    assert hub.git("show", f"{hub.pull(reviewed)['head']['ref']}:M-001") == "Done, please"
    assert len(hub.review_comments[reviewed]) == 2
    assert hub.git("ls-tree", "--name-only", "automata-log") == "part-aa"
