"""Missions that are delivered by the real supervisor and checker, to a real bare remote."""

import subprocess
from contextlib import nullcontext
from types import SimpleNamespace

from fakeredis import FakeRedis
from msgspec.structs import replace

from actors.checker.jobs import Jobs
from actors.runtime.site import Site
from events.causes.pulls import Comment
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import MissionQueued, RequestAnswered
from events.pulls import FeedbackReceived
from events.turns import TurnEnded
from events.values import Report
from projections.text.wording import render, render_all
from tests.support.paper_fleet import Paper
from tests.support.project import CALC
from toolkit.processes.children import Children

FILES = {"notes.txt": "one\n"}


class Team:
    """A project with a remote, a colleague's clone of it, and a fleet with scripts as agents."""

    def __init__(self, project, **settings):
        self.project, self.git = project, project.git
        self.remote, self.clone = project.scratch / "remote.git", project.scratch / "clone"
        project.commit(FILES, "Take notes")
        self.git("clone", "--quiet", "--bare", ".", str(self.remote))
        with (project.root / ".git/config").open("a") as config:
            config.write("[user]\nname = Owner\nemail = owner@example.com\n")
        self.git("remote", "add", "origin", str(self.remote))
        self.fleet = Paper(**{"test": "true", "sandbox": "off", "max_loops": 3, **settings})
        self.state, self.scripts = self.fleet.state, {}
        self.log = Log(ClientServer(FakeRedis(protocol=2)), "workspace").open()
        self.site = Site(project.root, project.scratch / "state", "home", self.log, project.env)
        self.children = Children(self.log.workspace, "home/checker")
        port = SimpleNamespace(state=self.state, latest=lambda: self.state, stopping=False)
        port.emit, port.reading = self._emit, lambda: nullcontext(self.state)
        self.jobs = Jobs(self.site, port, self.children)
        self.before_landing = lambda: None

    def close(self):
        self.jobs.trees.close_all_but(set())
        self.children.close()

    def _emit(self, *events, cause=0):
        self.fleet.now = self.log.clock()
        self.fleet.tell(*events, actor="checker@home")

    def add(self, goal, *scripts, depends_on=(), **settings):
        """Queue a mission. A script is one turn: a command, or a command and its report."""
        name = self.state.next_id("M")
        self.scripts[name] = list(scripts)
        given = replace(self.fleet.settings, **settings)
        self.fleet.tell(MissionQueued(name, goal, given, depends_on=depends_on))
        return self.state.missions[name]

    def do(self, goal, *scripts, **details):
        mission = self.add(goal, *scripts, **details)
        self.work()
        return mission

    def revise(self, mission, *scripts):
        self.scripts[mission.id] = list(scripts)
        self.fleet.tell(FeedbackReceived(mission.id, (Comment("", "owner", "Change it."),)))
        self.work()

    def work(self):
        """Until nothing can move without the owner. Pauses between tries take no time."""
        while True:
            if mission := next(iter(self.fleet.running), None):
                self._step(mission, mission.effect.pending)
            elif any(m.effect.fault and not m.ended for m in self.state.live_missions()):
                self.fleet.now += 60
                self.fleet.tell()
            else:
                return

    def _step(self, mission, step):
        if not mission.turn:
            if step.type == "landing_requested" and not step.catch_up:
                action, self.before_landing = self.before_landing, lambda: None
                action()
            self.jobs.perform(mission.copy(), step)
            return
        script = self.scripts[mission.id].pop(0)
        script, report = script if isinstance(script, tuple) else (script, Report())
        tree = self.site.tree(mission)
        subprocess.run(script, shell=True, cwd=tree, env=self.project.env, check=True)
        ended = TurnEnded(mission.id, step.step, step.epoch, "completed", report=report)
        self.fleet.tell(ended, actor="runner@home")

    def question(self):
        """The one open request, in words."""
        (request,) = self.state.requests.values()
        return render(request.text)

    def answer(self, *, yes):
        (name,) = self.state.requests
        self.fleet.tell(RequestAnswered(name, "yes" if yes else "no", approved=yes))
        self.work()

    def there(self, *arguments):
        return self.git("-C", str(self.remote), *arguments)

    def colleague_pushes(self, branch, files, start=None):
        """A commit on that branch of the remote. With `start`, it replaces the branch."""
        if not self.clone.exists():
            self.git("clone", "--quiet", str(self.remote), str(self.clone))
        theirs = ("-C", str(self.clone))
        self.git(*theirs, "fetch", "--quiet")
        self.git(*theirs, "checkout", "--quiet", "--detach", f"origin/{start or branch}")
        for name, text in files.items():
            (self.clone / name).write_text(text)
        self.git(*theirs, "add", "--all")
        self.git(*theirs, "commit", "--quiet", "-m", "Their work")
        self.git(*theirs, "push", "--quiet", "origin", f"+HEAD:refs/heads/{branch}")
        return self.there("rev-parse", branch)

    def files(self, ref):
        return set(self.git("ls-tree", "-r", "--name-only", ref).split()) - {*FILES, *CALC}

    def script(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def hook(self, name, text):
        return self.script(self.project.root / ".git/hooks" / name, text)


def gaps(mission):
    return "\n".join(render_all(mission.ended.gaps))
