"""The real notifier in a process of its own, on the real server, with the test as the others."""

import contextlib
import subprocess
import sys
import threading
from collections import Counter

from automata.server.connection import Connection
from automata.server.embedded import EmbeddedServer
from events.log.stream import Log
from events.missions import LeaseGranted
from events.owner import Announced, MissionQueued, Steered
from events.settings import Settings
from projections.evolve import replayed
from tests.actors.notifier.loopback import HangUpError
from tests.support.project import wait_for

STEPS = (
    "post stored",
    "ack on its way",
    "post arrived",
    "event sent",
    "history read",
    "post answered",
    "ack arrived",
)


class Rig(contextlib.ExitStack):
    def __init__(self, project, services):
        super().__init__()
        self.project, self.services, self.process = project, services, None
        project.env |= services.slack_environment()
        project.automata("resume")
        (state_dir,) = (project.scratch / "state" / "workspaces").iterdir()
        connection = Connection(EmbeddedServer(state_dir / "server"))
        self.callback(connection.close)
        self.log = Log(connection.server, state_dir.name, recover=connection.recover)
        self.callback(self.kill)

    def start(self):
        self.services.forgive()
        member = ("-m", "automata.fleet.member", "notifier", str(self.project.root), "{}")
        self.process = self.project.spawn(*member, program=sys.executable, stdin=subprocess.PIPE)

    def connect(self):
        wait_for(lambda: not self.services.sockets)
        self.start()
        wait_for(lambda: self.services.sockets)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def append(self, *events):
        self.log.writer("test").commit(events)

    def state(self):
        return replayed(self.log.events())

    def events(self, kind):
        return [event for event in self.log.events() if isinstance(event, kind)]

    def is_settled(self):
        chat = self.state().chat
        return not chat.slack.outbox and not chat.talk.inbox

    def begin_mission(self, name="M-001"):
        self.append(MissionQueued(name, "Fix add", Settings()), LeaseGranted(name, "here", 1))


def exchange_under_kills(rig, count, kills):
    """`count` messages each way. The notifier is killed at each step in turn, `kills` times."""
    services, due, lock = rig.services, [], threading.Lock()

    def on_step(step):
        with lock:
            if due != [step]:
                return
            due.clear()
        rig.kill()
        if step not in ("event sent", "post answered"):
            raise HangUpError

    def exchange(numbers):
        for number in numbers:
            services.write(f"in {number}", thread)
            rig.append(Announced(f"out {number}"))

    services.on_step = on_step
    rig.connect()
    due.append("post stored")  # The thread's first message, too, is posted once.
    rig.begin_mission()
    wait_for(lambda: rig.process.poll() is not None)
    thread, killed = services.posts()[0]["ts"], Counter(["post stored"])
    for turn in range(kills):
        numbers, step = range(turn * count // kills, (turn + 1) * count // kills), STEPS[turn % 7]
        services.write(f"in {numbers[0]}", thread, deliver=False)  # Slack has given up on it.
        rig.append(Announced(f"out {numbers[0]}"))
        if step == "history read":  # That is among the first things it does.
            due.append(step)
            rig.start()
        else:
            rig.connect()
            due.append(step)
        exchange(numbers[1:])
        wait_for(lambda: rig.process.poll() is not None)
        killed[step] += 1
    rig.connect()
    wait_for(lambda: len(rig.events(Steered)) >= count and rig.is_settled(), 60 + 3 * count)
    return {
        "kills": dict(killed),
        "heard": Counter(event.text for event in rig.events(Steered)),
        "told": [message["text"] for message in services.posts("out ")],
        "replies": len(services.posts("will hear")),
        "threads": len(services.posts("M-001 started")),
    }
