"""A simulated fleet whose checkpoints and landings are real commits."""

import subprocess
from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from actors.checker.verification.judging import PATHS_MAX
from events.checks import LandingFinished, LandingRequested
from events.settings import OWN_BRANCH
from tests.automata.history.simulation import Script, Simulation


@dataclass
class Work(Script):
    """`commands` has what each round does to the tree; round 0 is the plan."""

    commands: dict[int, str] = field(default_factory=dict)
    found: dict = field(default_factory=dict)  # By each round's check.
    left_out: str = ""  # A file that does not land.
    conflict: str = ""  # A command that moves the land branch just before the first landing.
    verdict: dict | None = None
    spec: str = ""


class GitSimulation(Simulation):
    """Missions must run one after another, since they share a scratch worktree."""

    def __init__(self, project, now, **settings):
        super().__init__(now, **settings)
        self.tree = project.scratch / "simulated"
        identity = {
            f"GIT_{who}_{what}": "a"
            for who in ("AUTHOR", "COMMITTER")
            for what in ("NAME", "EMAIL")
        }
        self._env = project.env | identity
        project.git("branch", OWN_BRANCH)
        project.git("worktree", "add", "--quiet", "--detach", str(self.tree))

    def shell(self, command):
        argv = ["sh", "-ec", command]
        return subprocess.check_output(argv, cwd=self.tree, env=self._env, text=True).strip()

    def _turn(self, mission, request, script):
        for event in super()._turn(mission, request, script):
            if event.type == "turn_ended" and request.role == "worker":
                self.shell(script.commands.get(request.round, ":"))
            elif event.type == "turn_ended" and request.role == "verifier" and script.verdict:
                event = replace(event, answer=script.verdict)
            yield event

    def _check(self, mission, request, script):
        if isinstance(request, LandingRequested):
            yield self._land(mission, request, script)
            return
        event = next(super()._check(mission, request, script))
        if request.kind == "baseline":
            onto, tree = self.shell(
                f"git reset -q --hard {OWN_BRANCH}; git rev-parse HEAD HEAD^{{tree}}"
            ).split()
            found = {"onto": onto, "checkpoint": onto}
        else:
            snapshot = "git add -A; t=$(git write-tree); echo $t; git commit-tree $t -m Checkpoint"
            tree, commit = self.shell(snapshot).split()
            changes = self._changes(mission.checks.origin, tree)
            changes = [each for each in changes if each[0] != script.left_out]
            found = {
                "checkpoint": commit,
                "touched": dict(self._changes(mission.checks.last.tree, tree)[:PATHS_MAX]),
                "changes": dict(changes[:PATHS_MAX]),
                "unlisted": dict(Counter(how for _, how in changes[PATHS_MAX:])),
                **({"spec": script.spec} if request.kind == "plan" else script.found),
            }
        yield replace(event, result=replace(event.result, tested=tree, tree=tree, **found))

    def _changes(self, before, after):
        lines = self.shell(f"git diff-tree -r --name-status {before} {after}").splitlines()
        return [(line[2:], line[0].replace("T", "M")) for line in lines]

    def _land(self, mission, request, script):
        step = (mission.id, request.step, request.epoch)
        commit = f"git add -A; git commit -qm Work; git branch -f {OWN_BRANCH}; git rev-parse HEAD"
        if script.conflict and not mission.delivery.conflicts:
            ours = mission.checks.checkpoint
            tip = self.shell(f"git reset -q --hard; {script.conflict}; {commit}")
            mine = f"$(git commit-tree {ours}^{{tree}} -p {mission.delivery.onto} -m Ours)"
            merge = f"git merge-tree --write-tree --name-only --no-messages {mine} {tip} || :"
            tree, *conflicts = self.shell(merge).split()
            kept = self.shell(f"git read-tree --reset -u {tree}; git commit-tree {tree} -m Merged")
            script.rounds = (*[1] * mission.turns.round, 0)
            return LandingFinished(
                *step, "merged", OWN_BRANCH, tip, tip, tuple(conflicts), None, kept
            )
        landed = self.shell(f"rm -f ./{script.left_out or 'nothing'}; {commit}")
        return LandingFinished(*step, "landed", OWN_BRANCH, landed)
