"""Killing a fleet's processes at random while it works, and checking what it promised."""

import contextlib
import json
import subprocess
import time

import psutil

from automata.fleet.roster import NAMES
from events.log.codec import decode, encode
from projections.text.log_json import without_words
from projections.text.wording import render
from tests.support.paths import ROOT
from tests.support.project import wait_for
from tests.support.script import always, bash, judgement, reviewer, say, verifier

# The checker's process holds the RQ workers.
VICTIMS = {name: f"fleet.member {name}" for name in NAMES}
VICTIMS |= {"agent": "stream-json", "server": "-server", "reaper": "child_reaper.py", "honcho": ""}
WORK = bash('sleep 0.2; echo done > "$AUTOMATA_MISSION"')
GOAL = "Write down that the work is done."
# Missions take turns: one has a check of its own, and the next shares its check with others.
CHECKS = ('test -f "$AUTOMATA_MISSION"', "ls M-* && ! grep -vx done M-*")
AHEAD = 4


def survive(project, kills, chance):
    """Returns each victim, with the seconds until it was back and the log had grown."""
    procfile = (ROOT / "Procfile").read_text()
    project.commit({"Procfile": procfile, ".automata/config.toml": f"workers = {AHEAD}\n"})
    del project.env["AUTOMATA_VERIFY_SPEC"]
    readers = reviewer({"structured": {"directions": []}}), verifier(judgement(True, GOAL))
    project.model(*readers, always(WORK, say("Done")))
    follower = project.spawn(
        "log", "--follow", "--json", stdout=(project.scratch / "seen").open("w")
    )
    honcho, queued, pauses = None, 0, []

    def seen():
        return (project.scratch / "seen").read_bytes().split(b"\n")[:-1]

    def start_honcho():
        with (project.scratch / "honcho.log").open("a") as output:
            return project.honcho(stdout=output)

    def ended():
        return sum(b'"type":"mission_ended","mission":"M-' in line for line in seen())

    while len(pauses) < kills:
        while queued - ended() < AHEAD:
            queued += 1
            goal, test = f"{GOAL} Mission {queued}.", f"sleep 0.2; {CHECKS[queued % 2]}"
            project.automata("mission", "add", "--no-plan", "--test", test, "--goal", goal)
        honcho = honcho or start_honcho()
        time.sleep(chance.random() * 1.5)
        victim = chance.choice(sorted(VICTIMS))
        process = (
            psutil.Process(honcho.pid) if victim == "honcho" else project.process(VICTIMS[victim])
        )
        if not process or not _is_settled(seen()):
            continue
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
            killed, before = time.monotonic(), len(seen())
            if victim == "honcho":  # As launchd or systemd would.
                honcho.wait()
                honcho = start_honcho()
            greeter = "supervisor" if victim == "honcho" else victim
            greeting = f'"actor":"{greeter}'.encode() if greeter in NAMES else b""

            def is_back(greeting=greeting, before=before, idle=queued):
                new = seen()[before:]
                hello = any(greeting in line and b"_started" in line[:50] for line in new)
                return hello if greeting else new or ended() == idle

            try:
                wait_for(is_back)
            except AssertionError as error:
                error.add_note(_describe_stall(project, victim, pauses, seen()))
                raise
            pauses.append((victim, time.monotonic() - killed))
    wait_for(lambda: ended() == queued, 120)
    project.automata("stop")
    follower.terminate()
    _check(project, queued, seen())
    return pauses


def _describe_stall(project, victim, pauses, lines):
    """What a rerun cannot show, since the timing differs and the folder is deleted."""
    return "\n".join(
        [
            f"No recovery from killing the {victim}. Before it: {[name for name, _ in pauses]}",
            *(line[:300].decode(errors="replace") for line in lines[-20:]),
            *(project.scratch / "honcho.log").read_text().splitlines()[-40:],
            *(line[:300] for line in project.describe_processes()),
        ]
    )


def _is_settled(lines):
    return any(b"supervisor_started" in line for line in lines)


def _check(project, queued, acknowledged):
    stored = [encode(without_words(event)) for event in project.events()]
    seen = [encode(without_words(json.loads(line))) for line in acknowledged]
    assert stored[: len(seen)] == seen, "an acknowledged event was lost"
    events = [decode(line, seq) for seq, line in enumerate(stored, 1)]
    assert [event for event in events if event.type == "actor_failed"] == []
    names = [f"M-{number:03}" for number in range(1, queued + 1)]
    endings = [
        (e.mission, e.outcome, render(e.reason)) for e in events if e.type == "mission_ended"
    ]
    endings = [
        ending for ending in endings if ending[0].startswith("M-")
    ]  # Not the planner's tasks.
    assert sorted(endings) == [(name, "passed", "the check passed") for name in names], endings
    landed = project.git("log", "--format=", "--name-only", "main..automata/landed").split()
    assert sorted(landed) == names, "each mission lands once"
    assert project.git("rev-list", "--count", "main..automata/landed") == str(queued)
    assert any(event.type == "spec_verified" for event in events), "no judge was heard"
    _check_a_clone(project, [e for e in events if e.type == "landing_finished"])
    project.automata("replay", "--verify")
    project.assert_nothing_left()


def _check_a_clone(project, landings):
    """Each mission's check passes in a clean clone: where it moved the branch, and at the end."""
    clone, landed = project.scratch / "clone", [e for e in landings if e.result == "landed"]
    project.git("clone", "--quiet", "--no-local", "--branch", "automata/landed", ".", str(clone))
    for landing in landed:
        check = CHECKS[int(landing.mission[2:]) % 2]
        environment = project.env | {"AUTOMATA_MISSION": landing.mission}
        for commit in (landing.tip or landing.commit, "automata/landed"):
            project.git("-C", str(clone), "checkout", "--quiet", "--detach", commit)
            run = subprocess.run(check, shell=True, cwd=clone, env=environment, capture_output=True)
            assert run.returncode == 0, f"{landing.mission} fails in a clean clone of {commit}"
