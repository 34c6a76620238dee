"""From a backlog to pull requests, through the commands, the real gh and a real bare remote."""

import contextlib
import os
import random
import shutil
import time

import psutil
import pytest

from tests.support.github.stand_in import stand_in
from tests.support.kills import VICTIMS
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import always, bash, say, when

ADD = ("mission", "add", "--deliver", "pr", *BARE)


@pytest.fixture
def hub(project, tmp_path):
    with stand_in(tmp_path / "github") as hub:
        yield hub.adopt(project)


def test_a_drain_opens_a_request_and_a_later_one_records_its_merge(project, hub):
    hub.protect("main")
    project.model(always(bash(FIX), say("Done")))
    project.automata(*ADD, "--goal", "Fix add", "--test", UNITTEST)
    assert f"{hub.page}/pull/1: open" in project.automata("start", "--drain").stdout
    assert hub.pull(1)["head"]["ref"] == "automata/M-001-fix-add"
    hub.merge(1)
    (mission,) = project.json("start", "--drain")["missions"]
    assert (mission["outcome"], mission["pull_request"]["state"]) == ("passed", "merged")


@pytest.mark.slow
def test_no_login_and_no_gh_are_said_before_anything_is_queued(project, hub, tmp_path):
    project.env["AUTOMATA_DELIVER"] = "pr"
    hub.log_out()
    said = project.automata(*ADD, "--goal", "Fix add", "--test", UNITTEST, code=2).stderr
    assert "gh auth login" in said
    assert "gh auth login" in project.automata("doctor", code=None).stdout
    (tools := tmp_path / "tools").mkdir()
    for name in ("git", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    folders = project.env["PATH"].split(os.pathsep)
    without = (folder for folder in folders if not shutil.which("gh", path=folder))
    project.env["PATH"] = os.pathsep.join((str(tools), *without))
    said = project.automata(*ADD, "--goal", "Fix add", "--test", UNITTEST, code=2).stderr
    assert "`gh`, which is not on PATH" in said
    assert project.missions() == {}


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_ten_backlog_items_become_ten_requests_through_kills(project, hub):
    dice, names = random.Random(1), [f"M-{number:03}" for number in range(1, 11)]
    project.commit({"TODO.md": "".join(f"- [ ] Write note {n}\n" for n in range(1, 11))}, "Plan")
    project.git("push", "--quiet")
    hub.protect("main")
    project.model(
        when("needs a full stop", bash('echo "Done." > "$AUTOMATA_MISSION"'), say("Added it.")),
        when("Say please", bash('echo "Done, please" > "$AUTOMATA_MISSION"'), say("Said it.")),
        always(bash('echo Done > "$AUTOMATA_MISSION"'), say("Written.")),
    )
    check = 'head -1 "$AUTOMATA_MISSION" | grep -q ^Done'
    project.automata(*ADD, "--from", "TODO.md", "--test", check)

    def kill(victim):
        with contextlib.suppress(psutil.Error):
            if process := project.process(VICTIMS[victim]):
                process.kill()

    def drain_through_kills():
        fleet = project.spawn("start", "--drain", "--workers", "2")
        for victim in dice.sample(["supervisor", "checker", "runner", "notifier", "server"], 5):
            time.sleep(1 + dice.random() * 2)
            kill(victim)
        wait_for(lambda: fleet.poll() is not None, 400)
        assert fleet.returncode == 0, fleet.log.read_text()

    hub.once("POST", "/pulls", lambda: kill("notifier"))
    hub.once("POST", "/pulls", "lost")
    hub.once("POST", "/pulls", "throttled")
    drain_through_kills()
    missions = project.missions()
    failing, reviewed, conflicting, closed, merged = (
        missions[name]["pull_request"]["number"] for name in names[:5]
    )
    branch = {number: hub.pull(number)["head"]["ref"] for number in hub.pulls}
    hub.check_run(branch[failing], "style", "failure", "The note needs a full stop")
    hub.comment_on_line(reviewed, "Say please", "M-002")
    project.commit({"M-003": "Taken\n"}, "Take a name")
    project.git("push", "--quiet", "origin", "main:next")
    hub.git("update-ref", "refs/heads/main", "next")
    hub.comment(closed, "We do not need this note")
    hub.close(closed)
    hub.merge(merged)
    hub.once("POST", "/replies", lambda: kill("notifier"))
    drain_through_kills()
    project.automata("start", "--drain")

    pulls = [project.missions()[name]["pull_request"] for name in names]
    assert len(hub.pulls) == len({pull["number"] for pull in pulls}) == 10
    assert [pull["state"] for pull in pulls] == ["open"] * 3 + ["closed", "merged"] + ["open"] * 5
    assert [pull["revisions"] for pull in pulls] == [1] * 3 + [0] * 7
    assert pulls[3]["reason"] == "We do not need this note"
    assert hub.git("show", f"{branch[failing]}:M-001") == "Done."
    assert hub.git("show", f"{branch[reviewed]}:M-002") == "Done, please"
    assert hub.mergeable(conflicting)
    for name, pull in zip(names, pulls, strict=True):
        assert hub.git("diff", "--name-only", f"main...{branch[pull['number']]}") == name
    answers = (hub.comments[failing], hub.review_comments[reviewed][1:], hub.comments[conflicting])
    assert [len(each) for each in answers] == [1, 1, 1]
    assert project.events("actor_failed") == []
    project.automata("replay", "--verify")
    project.assert_nothing_left()
