"""Running the project's commit hooks on green work, confined, in its clean checkout."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from actors.checker.confinement.ownership import owners_commit
from actors.checker.landing.commits import message_for
from actors.checker.verification.findings import HookResult
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.work import Work
from actors.runtime.git.trees import open_root
from events.causes.delivery import CommitBlocked, HookRefused
from events.check_results import HookReport
from projections.rules.waivers import is_skipped, may_fail
from toolkit.git.branches import merge
from toolkit.git.hooks import HookName, Hooks
from toolkit.git.repository import Repository
from toolkit.testrunners.fingerprint import fingerprint

HOOK_SECONDS, SUITES_IN_A_HOOK = 90.0, 3  # A hook may run the tests.
DETAIL_CHARS = 3000
MESSAGE = ".git/COMMIT_EDITMSG"
COMMANDS = {
    "pre-commit": "git hook run --ignore-missing pre-commit",
    "commit-msg": f"git hook run --ignore-missing commit-msg -- {MESSAGE}",
}
NOT_STARTED = (126, 127)
CANNOT_WORK = re.compile(
    r"(?m): command not found|: \d+: \S+: not found$"
    r"|^Executable `.*` not found|^`pre-commit` not found"
    r"|^An unexpected error has occurred|^(?:error|fatal): cannot (?:run|exec|spawn) "
    r"|/dev/tty: No such|^\S*python\S*: No module named |could not determine executable to run"
    r"|^npm (?:error|ERR!) (?:network|npx canceled)|: Read-only file system"
)


@dataclass(frozen=True)
class CommitHooks:
    """The hooks' view of one commit: `tree`, staged on the commit that the work stands on."""

    work: Work
    checkout: Repository
    shell: Shell
    waivers: Sequence[CommitBlocked]

    def on(self, tree: str) -> HookResult:
        mission = self.work.mission
        onto = mission.delivery.onto
        with closing(open_root(self.work.site)) as main:
            hooks = Hooks.of(main, owners_commit(main, onto, mission) or onto)
            if not (names := hooks.names()):
                return HookResult()
            staged, before = map(hooks.as_in_base, (tree, main.tree_of(onto)))
            message = message_for(self.work.site, main, mission, tree)
            self.checkout.run("read-tree", "--reset", "-u", staged)
            hooks.install(self.checkout, onto, mission.delivery.branch)
        (self.checkout.root / MESSAGE).write_text(f"{message}\n", errors="replace")
        passed, waived = [], []
        for name in names:
            if is_skipped(self.waivers, name):
                waived.append(name)
                continue
            run = self._run(name, staged)
            if (formatted := self._formatted(tree, staged)) != tree:
                return HookResult(formatted=formatted)
            if run.exit_code == 0:
                passed.append(name)
            elif not self._cannot_work(name, run, staged, before):
                subject = message.partition("\n")[0] if name == "commit-msg" else ""
                return HookResult(HookRefused(name, self._words(run), _failure(run), subject))
            elif may_fail(self.waivers, name):
                waived.append(name)
            else:
                blocked = CommitBlocked(name, self._words(run), hung=run.exit_code is None)
                return HookResult(report=HookReport(blocked=blocked))
        message = self._message() if "commit-msg" in passed else ""
        return HookResult(report=HookReport(tuple(passed), tuple(waived), message=message))

    def _run(self, name: HookName, staged: str) -> Run:
        """Hooks can write their git folder, so git is run on it only inside the sandbox."""
        baseline, given = self.work.baseline, self.work.mission.settings.test_timeout
        suite = baseline.seconds if baseline.exit_code is not None else 0
        timeout = given or HOOK_SECONDS + SUITES_IN_A_HOOK * suite
        stage = f"git read-tree {staged} && {{ git update-index -q --refresh >/dev/null; true; }}"
        command = f"{stage} && GIT_EDITOR=: GIT_INDEX_FILE=$PWD/.git/index {COMMANDS[name]}"
        return self.shell.run(command, self.checkout.root, timeout)

    def _formatted(self, tree: str, staged: str) -> str:
        """The tree with what a hook has done to the files that the work changed."""
        repository = self.work.repository
        own = repository.top_changes(self.work.mission.delivery.onto, tree).keys()
        own_and_staged = own - repository.top_changes(tree, staged).keys()
        with self.checkout.scratch_index(staged) as index:
            listed = ("diff-files", "--name-only", "-z", "--ignore-submodules")
            self.checkout.run("update-index", "-q", "--refresh", index=index, tolerate=1)
            changed = self.checkout.run(*listed, index=index).split("\0")[:-1]
            if not (paths := own_and_staged.intersection(changed)):
                return tree
            self.checkout.run("update-index", "--remove", "-z", "--stdin", paths=paths, index=index)
            left = self.checkout.run("write-tree", index=index)
        return with_change(repository, tree, staged, left)

    def _cannot_work(self, name: HookName, run: Run, staged: str, before: str) -> bool:
        """Whether it hangs, lacks a program, or fails in the same way without the work.

        So does a hook that asks for something, such as a changelog. The agent has a round first.
        """
        if run.exit_code is None or run.exit_code in NOT_STARTED or CANNOT_WORK.search(run.output):
            return True
        if name == "commit-msg":
            return False  # No message is known to be right.
        mission = self.work.mission
        first = mission.delivery.hook_refusals.get(_failure(run), mission.turns.round)
        if first == mission.turns.round and not may_fail(self.waivers, name):
            return False
        self.checkout.run("read-tree", "--reset", "-u", before)
        without = self._run(name, before)
        self.checkout.run("read-tree", "--reset", "-u", staged)
        return without.exit_code == run.exit_code and _failure(without) == _failure(run)

    def _words(self, run: Run) -> str:
        text = run.output.replace(str(self.checkout.root), str(self.work.repository.root)).strip()
        ending = f"It was ended after {run.seconds:.0f} s." if run.exit_code is None else ""
        return f"{text[-DETAIL_CHARS:]}\n{ending}".strip() or f"It exited {run.exit_code}."

    def _message(self) -> str:
        path = self.checkout.root / MESSAGE
        is_own = path.is_file() and path.resolve().is_relative_to(self.checkout.root.resolve())
        return path.read_text(errors="replace").strip()[: 4 * DETAIL_CHARS] if is_own else ""


def with_change(repository: Repository, tree: str, before: str, after: str) -> str:
    """The tree with the change from one tree to another."""
    since = repository.run("commit-tree", before, "-m", "Before")
    return merge(repository, tree, after, since)[0]


def _failure(run: Run) -> str:
    return fingerprint(run.stdout, run.stderr)
