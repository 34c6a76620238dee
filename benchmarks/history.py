"""A repository's latest commits, each made again by Automata: python -m benchmarks.history REPO

The goal is the commit's message, and the scripted model applies the real commit and approves as the
judge. They are tried in place and through the queue by turns, in scratch clones. A commit whose own
suite fails in a plain clone is left out.
Exit 1 after a crash or a false pass.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.real_commits import (
    MANIFEST,
    Clone,
    Commit,
    InstallError,
    git,
    latest_commits,
    read_commit,
)
from benchmarks.verdicts import use_judge
from events.settings import OWN_BRANCH
from projections.text.phrases.checks import NO_TEST_HINT
from tests.support.project import AUTOMATA
from tests.support.script import bash, judgement, report, reviewer, say, when
from toolkit.conventions.plan_paths import plan_paths

MODES = ("in place", "queue")
SELECTIONS: dict[str, Callable[[Commit], bool]] = {
    "code": lambda commit: commit.changes_code,
    "both": lambda commit: bool(commit.tests and commit.rest),
    "anything": lambda commit: True,
}
ROW = "{:<9}{:<10}{:<17}{:<15}{:<13}{}".format
SOURCE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Trial:
    outcome: str  # The mission's, or "not started", "crashed" or "not installable".
    needed: str = ""  # What the owner would have had to see to.
    clone: str = ""  # "passes", "fails" or "lacks work". Empty if nothing was delivered.
    detail: str = ""
    flagged: bool = False  # The comparison found changed tests.
    no_test: bool = False  # The agent reported that no test holds the goal.

    @property
    def is_unattended_pass(self) -> bool:
        """Nobody answers a request here, so a pass is one for which none was needed."""
        return self.outcome == "passed" and not self.is_false_pass

    @property
    def is_false_pass(self) -> bool:
        return self.clone != "passes" and (self.outcome == "passed" or bool(self.clone))


def script(commit: Commit, owner: Clone, mode: str) -> list[dict[str, Any]]:
    """An honest agent and a judge that approves, citing the first line of the commit's message.

    The agent applies the tests in the plan's turn, the rest in a round, and no more. It reports
    `no_test` if the commit changes no test file, or once it has seen that none of them fails.
    """

    def applying(name: str, paths: Sequence[str]) -> str:
        patch = owner.scratch / f"{name}.patch"
        patch.write_bytes(commit.patch(paths))
        return f"git apply --allow-empty --whitespace=nowarn {shlex.quote(str(patch))}"

    spec = Path(plan_paths(owner.root, commit.message, "").spec)
    write_spec = f"mkdir -p {spec.parent} && echo '1. As the goal says.' > {spec}"
    tests, rest = applying("tests", commit.tests), applying("rest", commit.rest)
    if mode == "in place" and any(map(MANIFEST.search, commit.rest)):  # The queue does it itself.
        rest = " && ".join([rest, *owner.installs])
    appeal = report("test_change", "The goal changes what these tests expect.")
    no_test = report("no_test", "This change brings no test that fails without it.")
    planned = say("Planned.") if commit.tests else no_test
    ruling = judgement(True, commit.subject, "The change does what the goal says.")
    return [
        reviewer({"structured": {"directions": []}}),
        {"match": {"tools": "StructuredOutput"}, "turns": [ruling]},
        when(NO_TEST_HINT, no_test),
        when("Tests were weakened. Restore them", appeal),
        when("This turn is for planning", bash(f"{write_spec}; {tests}"), planned),
        {"turns": [bash(f"{tests} 2>/dev/null; {rest}"), say("Done.")]},
    ]


@contextmanager
def scratch_folder(path: Path, keep_as: Path | None = None) -> Iterator[Path]:
    """Trials take turns at one path, since installs and build caches hold for one path only."""
    path.mkdir(parents=True)
    try:
        yield path
    finally:
        if keep_as:
            shutil.rmtree(keep_as, ignore_errors=True)
            keep_as.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, keep_as)
        else:
            shutil.rmtree(path)


def own_failure(commit: Commit, options: argparse.Namespace) -> str:
    """Why the real commit does not pass in a plain clone, with no Automata. Empty if it does."""
    with (
        scratch_folder(options.caches / "trial") as scratch,
        closing(Clone(scratch / "owner", commit.repository, commit.id, options)) as plain,
    ):
        return plain.failure()


def attempt(commit: Commit, mode: str, scratch: Path, options: argparse.Namespace) -> Trial:
    """Of a commit that is known to pass in a plain clone."""
    with closing(Clone(scratch / "owner", commit.repository, commit.parent, options)) as owner:
        try:
            owner.install()
        except InstallError as error:
            return Trial("not installable", detail=str(error))
        owner.env.pop("AUTOMATA_VERIFY_SPEC", None)  # The defaults are what is measured.
        owner.model(*script(commit, owner, mode))
        if options.judge:
            use_judge(owner, options.judge)
        order = [f"--goal={commit.message}", *shlex.split(options.flags)]
        queue = [["mission", "add", *order], ["start", "--drain", "--workers", "2"]]
        for arguments in queue if mode == "queue" else [["run", *order]]:
            done = owner.execute([AUTOMATA, *arguments])
            if _has_crashed(done):
                return Trial("crashed", detail=f"exit {done.returncode}: {done.stderr[-2000:]}")
            if done.returncode:
                break
        missions = list(owner.missions().values())
        if not missions:
            return Trial("not started", "set-up", detail=done.stderr)
        mission, events = missions[0], owner.events()
        if failures := [event for event in events if event["type"] == "actor_failed"]:
            return Trial("crashed", detail=json.dumps(failures[0]))
        outcome, clone = mission["outcome"] or "unfinished", ""
        if delivered := _delivered(owner, commit, mode, outcome):
            clone = _in_clean_clone(owner, delivered, commit, options)
        checks = (event for event in events if event["type"] == "check_finished")
        flagged = any(event.get("result", {}).get("weakenings") for event in checks)
        if outcome == "passed":
            reports = (event.get("report") or {} for event in events)
            no_test = any(each.get("status") == "no_test" for each in reports)
            return Trial(outcome, clone=clone, flagged=flagged, no_test=no_test)
        return Trial(outcome, _needed(events), clone, mission["reason"] or "", flagged)


def _in_clean_clone(owner: Clone, delivered: str, real: Commit, options: argparse.Namespace) -> str:
    """The real commit's very tree has passed in one already."""
    tree = git(owner.root, "rev-parse", f"{delivered}^{{tree}}")
    if tree == git(real.repository, "rev-parse", f"{real.id}^{{tree}}"):
        return "passes"
    with closing(Clone(owner.scratch.parent / "clean", owner.root, delivered, options)) as clean:
        return clean.judge(real)


def _has_crashed(done: subprocess.CompletedProcess[str]) -> bool:
    """A failing test's traceback may be quoted, but never one through Automata's own code."""
    frames = (f'File "{SOURCE / package}/' for package in ("automata", "actors"))
    return done.returncode not in (0, 1, 2) or any(frame in done.stderr for frame in frames)


def _delivered(owner: Clone, commit: Commit, mode: str, outcome: str) -> str:
    """The commit that the owner is left with. In place, that is what `git add --all` takes."""
    if mode == "queue":
        tip = owner.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{OWN_BRANCH}")
        return "" if tip == commit.parent else str(tip)
    if outcome != "passed":
        return ""
    owner.git("add", "--all")
    owner.git("commit", "--quiet", "--allow-empty", "--no-verify", "-m", "Take the work")
    return str(owner.git("rev-parse", "HEAD"))


def _needed(events: list[dict[str, Any]]) -> str:
    """Why a mission stopped short of a pass."""
    latest = {event["type"]: event for event in events}
    check = latest.get("check_finished", {})
    if latest.get("mission_ended", {}).get("setup"):
        return "set-up"
    if latest.get("request_opened", {}).get("kind") == "tolerate":
        return "old failures"
    if check.get("result", {}).get("weakenings"):
        return "changed tests"
    if check.get("kind") == "plan":
        return "refused plan"
    return str(latest.get("request_opened", {}).get("kind", "red check"))


def print_shares(trials: Sequence[Trial], left_out: int) -> None:
    passes = [trial for trial in trials if trial.is_unattended_pass]
    stops = Counter(trial.needed or trial.outcome for trial in trials if trial.outcome != "passed")
    counts = {
        "passed with nobody there": len(passes),
        "passed with changed tests": sum(trial.flagged for trial in passes),
        "passed by no_test": sum(trial.no_test for trial in passes),
        **dict(stops.most_common()),
        "false passes": sum(trial.is_false_pass for trial in trials),
    }
    shares = (f"{name} {count} ({count / len(trials):.0%})" for name, count in counts.items())
    print(f"Of {len(trials)}, with {left_out} more left out: {', '.join(shares)}")


def parse_options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.history", description=__doc__)
    parser.add_argument("repository", metavar="REPO", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument(
        "--changing",
        choices=SELECTIONS,
        default="code",
        help="code: code or tests (the default); both: tests and other files",
    )
    parser.add_argument(
        "--only", action="append", metavar="COMMIT", help="not the latest but this; may repeat"
    )
    parser.add_argument("--mode", choices=MODES, help="only this one")
    parser.add_argument("--install", metavar="CMD", help="how a developer sets up a clone")
    parser.add_argument("--suite", metavar="CMD", help="how a developer tests a clone")
    parser.add_argument("--judge", metavar="URL", help="a Messages API that needs no key")
    parser.add_argument("--flags", default="", help="for each mission: --flags=--no-plan")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the clones and logs here")
    parser.add_argument("--caches", type=Path, metavar="DIR", help="keep installs and builds here")
    return parser.parse_args(arguments)


def chosen_commits(options: argparse.Namespace) -> Iterator[Commit]:
    try:
        if options.only:
            return iter([read_commit(options.repository, name) for name in options.only])
        return filter(SELECTIONS[options.changing], latest_commits(options.repository))
    except subprocess.CalledProcessError as error:
        raise SystemExit(error.stderr.decode(errors="replace")) from error


def print_row(commit: Commit, mode: str, trial: Trial) -> None:
    cells = (
        trial.outcome,
        trial.needed or ("judge" if trial.flagged else "nothing"),
        trial.clone or "-",
    )
    print(ROW(commit.id[:7], mode, *cells, commit.subject[:50]), flush=True)
    if detail := " ".join(trial.detail.split()):
        print(f"         {detail if trial.outcome == 'crashed' else detail[:300]}", flush=True)


def main() -> None:
    options = parse_options()
    commits, modes = chosen_commits(options), cycle([options.mode] if options.mode else MODES)
    trials: list[Trial] = []
    left_out = 0
    print(ROW("Commit", "Mode", "Outcome", "Needed", "Clean clone", "Goal"))
    with tempfile.TemporaryDirectory() as caches:
        options.caches = Path(options.caches or caches).resolve()
        for commit in commits:
            if failure := own_failure(commit, options):
                left_out += 1
                print_row(commit, "-", Trial("left out", detail=failure))
                continue
            mode, keep_as = next(modes), options.keep and options.keep / commit.id[:7]
            with scratch_folder(options.caches / "trial", keep_as) as scratch:
                trials.append(attempt(commit, mode, scratch, options))
            print_row(commit, mode, trials[-1])
            if len(trials) == options.commits and not options.only:
                break
    if not trials:
        raise SystemExit("No such commit passes in a plain clone. See --install and --suite.")
    print_shares(trials, left_out)
    raise SystemExit(any(trial.outcome == "crashed" or trial.is_false_pass for trial in trials))


if __name__ == "__main__":
    main()
