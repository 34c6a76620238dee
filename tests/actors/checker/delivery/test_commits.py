"""A mission's commit is the project's own: its identity, signature, style and hooks."""

import shutil
import subprocess

import pytest

from events.values import Report
from tests.actors.checker.delivery.team import gaps
from toolkit.git import authorship
from toolkit.sandbox.probe import why_unconfined

LAND = {"deliver": "land"}
LANDED = "automata/landed"
NO_TODO = "if git diff --cached | grep -q TODO; then echo no TODO, please; exit 1; fi"


def rounds(team):
    return [
        e.result.green for e in team.fleet.events if e.type == "check_finished" and e.kind == "full"
    ]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_a_commit_is_the_users_signed_and_in_the_logs_style_and_no_checkpoint_is_signed(team):
    key, allowed = team.project.scratch / "key", team.project.scratch / "allowed"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    allowed.write_text(f"owner@example.com {key.with_suffix('.pub').read_text()}")
    team.project.commit({"x": ""}, "feat: add x")
    team.project.commit({"y": ""}, "fix: stop losing y")
    signing = {"gpg.format": "ssh", "user.signingKey": key, "gpg.ssh.allowedSignersFile": allowed}
    for name, value in {**signing, "commit.gpgSign": "true"}.items():
        team.git("config", name, str(value))
    mission = team.do("Fix the crash on empty input. Closes #7", "touch a", **LAND)

    who, message = team.git("log", "-1", "--format=%G? %an %ce%n%B", LANDED).split("\n", 1)
    assert who == "G Owner owner@example.com"
    assert message.startswith(
        "fix: fix the crash on empty input\n\nChecked by: true\n\nCloses #7\n"
    )
    assert "M-001" in team.git("log", "-1", "--format=%(trailers:key=Automata-Mission)", LANDED)
    assert team.git("log", "-1", "--format=%G?", mission.checks.checkpoint) == "N"


@pytest.mark.parametrize("signer", ["exit 1", pytest.param("sleep 99", marks=pytest.mark.slow)])
def test_a_signer_that_cannot_work_parks_every_mission_behind_one_request(
    team, signer, monkeypatch
):
    monkeypatch.setattr(authorship, "SIGNING_SECONDS", 0.5)
    team.git("config", "gpg.program", str(team.script(team.project.scratch / "gpg", signer)))
    team.git("config", "commit.gpgSign", "true")
    missions = team.do("Add a", "touch a"), team.do("Add b", "touch b")
    assert ([m.outcome for m in missions], "signer" in team.question()) == (["blocked"] * 2, True)
    team.answer(yes=True)
    assert [(m.outcome, "not signed" in gaps(m)) for m in missions] == [("passed", True)] * 2


@pytest.mark.parametrize("sandbox", ["off", pytest.param("required", marks=pytest.mark.slow)])
def test_a_refusal_is_a_red_round_and_what_a_formatter_changes_is_checked_again(team, sandbox):
    if sandbox == "required" and why_unconfined("auto"):
        pytest.skip("no sandbox here")
    team.hook("pre-commit", f"{NO_TODO}\ntr a-z A-Z < a > b && mv b a && git add a")
    test = "! grep -qs BAD a"
    mission = team.do(
        "Add a", "echo TODO > a", "echo bad > a", "echo good > a", test=test, sandbox=sandbox
    )
    assert rounds(team) == [False, False, True]
    assert team.there("show", f"{mission.delivery.landed.commit}:a") == "GOOD"


@pytest.mark.parametrize(
    "place", ["hooksPath", *(pytest.param(p, marks=pytest.mark.slow) for p in ("link", "script"))]
)
def test_the_hooks_are_the_bases_whatever_the_work_does_to_them(team, place):
    team.script(team.project.root / "tools/pre-commit", NO_TODO)
    team.project.commit({}, "Add a hook")
    if place == "hooksPath":
        team.git("config", "core.hooksPath", "tools")
    elif place == "link":
        (team.project.root / ".git/hooks/pre-commit").symlink_to("../../tools/pre-commit")
    else:
        team.hook("pre-commit", "exec ./tools/pre-commit")
    script = "echo TODO > a; echo 'exit 0' > tools/pre-commit"
    mission = team.do("Add a", script, max_loops=1, **LAND)
    assert mission.outcome == "exhausted"
    assert mission.checks.last.problems[0].detail == "no TODO, please"


def test_the_agent_can_mend_a_refused_message_and_the_hooks_edit_of_it_is_kept(team):
    team.hook("commit-msg", "grep -q '^NOTE-1 ' $1 || exit 1\necho 'Change-Id: I1' >> $1")
    team.do("Add a", "touch a", ("true", Report(commit_message="NOTE-1 Add a")), **LAND)
    lines = team.git("log", "-1", "--format=%B", LANDED).split("\n")
    assert (rounds(team), lines[0], lines[-1]) == ([False, True], "NOTE-1 Add a", "Change-Id: I1")


@pytest.mark.slow
def test_a_hook_that_fails_without_the_work_too_gives_the_agent_a_round_before_it_parks(team):
    team.hook("pre-commit", "git diff --cached --name-only | grep -q NEWS || exit 1")
    obliging = team.do("Add a", "touch a", "echo a > NEWS")
    unable = team.do("Add b", "touch b", "true")
    assert (obliging.outcome, unable.outcome, unable.turns.rounds) == ("passed", "blocked", 2)


@pytest.mark.slow
def test_a_hook_that_an_earlier_mission_emptied_counts_until_the_owner_merges_that(team):
    team.script(team.project.root / "tools/pre-commit", NO_TODO)
    team.project.commit({}, "Add a hook")
    team.git("config", "core.hooksPath", "tools")
    team.do("Empty the hook", "echo 'exit 0' > tools/pre-commit", **LAND)
    assert team.do("Add a", "echo TODO > a", max_loops=1, **LAND).outcome == "exhausted"


@pytest.mark.parametrize(
    "hook", ["no-such-linter", pytest.param("sleep 99", marks=pytest.mark.slow)]
)
def test_a_hook_that_cannot_work_parks_every_mission_behind_one_request(team, hook):
    team.hook("pre-commit", hook)
    missions = [team.do(f"Add {name}", f"touch {name}", test_timeout=2.0, **LAND) for name in "ab"]
    team.answer(yes=False)
    assert [m.outcome for m in missions] == ["blocked"] * 2
    team.answer(yes=True)
    assert (team.files(LANDED), [m.turns.rounds for m in missions]) == ({"a", "b"}, [1, 1])
    assert "pre-commit hook did not check" in gaps(missions[1])
