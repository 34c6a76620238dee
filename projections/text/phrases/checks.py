"""The wording of a check's problems and doubts, and of a landing's obstacles."""

from events.causes import doubts, obstacles, problems
from projections.text.phrases.template import Phrases
from toolkit.sandbox.learned import FAILS_INSIDE, SUBJECTS

NO_TEST_HINT = "If no failing test can hold the goal, report `no_test`"
UNNAMED_FAILURES = "the baseline's failures could not all be named"


def _install_failed(cause: problems.InstallFailed) -> str:
    what = "`{command}`" if cause.command else "The `prepare` command"
    how = "took over {timeout:g} s" if cause.exit_code is None else "failed ({exit_code})"
    return f"{what} {how}:\n{{detail}}"


def _red_in_clean_checkout(cause: problems.RedInCleanCheckout) -> str:
    lacking = " (which lacks, or differs in, {lacking})" if cause.lacking else ""
    return (
        f"the check is green here, but in a clean checkout{lacking} {{shortfall}}; "
        "Put what the work needs into git: mend the ignore rule, or `git add --force` the file, "
        "and delete the .git of a new folder. Declare a dependency in the manifest and the lock "
        "file. Nothing inside a submodule can land"
    )


def _and_more(cause: problems.DroppedFiles | doubts.ByproductsLeftOut) -> str:
    return ", and more" if cause.more else ""


PHRASES: Phrases = {
    problems.FileGroup: lambda cause: (
        "{first:join=, }"
        if cause.count == len(cause.first)
        else "{top}/ ({count:,} files, such as {first:join=, })"
    ),
    problems.DroppedFiles: lambda cause: "{groups:join=, }" + _and_more(cause),
    problems.TimedOut: "the check did not finish within {seconds:g} s",
    problems.NoEvidence: "exit 0 is no pass here: {detail}",
    problems.RunnerSilent: "{runner} reported tests at the baseline, and now nothing does",
    problems.TestsUnsteady: "these tests pass only now and then: {names:join=, }",
    problems.PlannedTestsNotRun: "the planned tests in {paths:join=, } did not run",
    problems.BareSummary: "the summary counts {passed} passed, but unlike before names none",
    problems.ReportDisagrees: lambda cause: (
        "a summary was printed, but unlike before pytest wrote no report: its run did not finish"
        if cause.missing
        else "pytest's own report has failures that the printed summary leaves out"
    ),
    problems.TestFilesExited: "{paths:join=, } exited before any test ran, whatever was printed",
    problems.ResultsForged: (
        "the check passes even with its tests made to fail: the new code ends the run early, or "
        "reports in the runner's place"
    ),
    problems.OutsideFilesNeeded: (
        "the check fails with {paths:list} emptied, which no other machine has: move what the work "
        "needs into the repository, and delete the rest"
    ),
    problems.NothingChanged: lambda cause: (
        "nothing has changed, and the check was as green as this before the work"
        if cause.was_green
        else "nothing has changed, so what failed before the work was flaky and is not mended"
    ),
    problems.SandboxRefused: (
        "the sandbox refused the check something outside its tree. If the work can do without, "
        "use the tree or a temporary folder. If not, report `environment`, for the owner to "
        "grant {lines:join=, }"
    ),
    problems.InstallFailed: _install_failed,
    problems.InstallerMissing: (
        "A worktree is prepared with `{command}`, but {program} is not on PATH."
    ),
    problems.PlanImplements: "planning must write no implementation: undo {paths:join=, }",
    problems.SpecMissing: "there is no spec at {path}",
    problems.TestsOutsideCheck: (
        "the check does not run {paths:join=, }: move those tests to where it does. " + NO_TEST_HINT
    ),
    problems.NoNewTest: f"no new test was written. {NO_TEST_HINT}",
    problems.NewTestsNotCollected: f"the check does not collect the new tests. {NO_TEST_HINT}",
    problems.NoNewFailure: (
        f"none of the new tests fails, so they do not show that anything is missing. {NO_TEST_HINT}"
    ),
    problems.ConflictsLeft: "merging with the latest work left conflicts in {paths:join=, }",
    problems.OwnersRulesChanged: "only the owner may change {paths:join=, }: restore it",
    problems.EncryptionLost: "{paths:join=, } would land unencrypted: restore .gitattributes",
    problems.NestedRepository: (
        "{path} has its own .git, so none of its files would land: delete {path}/.git "
        "and run `git rm --cached -f {path}`"
    ),
    problems.SubmoduleEdited: "edits inside a submodule cannot land: undo those in {where}",
    problems.SubmoduleUnpushed: (
        "the submodule {path} is at commit {commit:.12}, which its remote lacks, so no clone "
        "could fetch it: put the submodule back, and make the change outside it"
    ),
    problems.LinkEscapes: "{path} is a link to {target}, which no other checkout has: remove it",
    problems.WorktreePathUsed: (
        "{path} holds this worktree's own path, which goes when the work lands"
    ),
    problems.OwnersPathUsed: (
        "{path} names {root}, which no other checkout has: use a relative path"
    ),
    problems.UndeclaredImport: (
        "{path} needs {package}, which is installed here but which no manifest declares"
    ),
    problems.LocalFileCopied: "{path} is a copy of the owner's own {original}, which must not land",
    problems.SecretCopied: (
        "{path} holds a secret of the owner's own {original}, which must not land"
    ),
    problems.WouldNotLand: (
        "these would not land: {places:join=; }. Delete or ignore what is no part of the work. "
        "Otherwise remove that .git, or `git add` the data"
    ),
    problems.WorkIgnored: "git ignores or drops these, so a commit would lack them: {files}",
    problems.Unprepared: "it cannot be prepared. {failure}",
    problems.RunFailed: "it fails",
    problems.TestsNotRun: lambda cause: (
        "some tests do not run: {names:join=, }" if cause.names else "some tests do not run"
    ),
    problems.RedInCleanCheckout: _red_in_clean_checkout,
    doubts.HeadMoved: (
        "{head} was moved to commits that this mission did not make; the pass may be theirs"
    ),
    doubts.CheckScriptChanged: "the check runs {path}, which this mission changed",
    doubts.DataChanged: "data files changed, and may hold what tests expect: {paths:join=, }",
    doubts.ByproductsLeftOut: lambda cause: (
        "the check or `prepare` made these, so they do not land: {paths:join=, }" + _and_more(cause)
    ),
    doubts.LaterStepsSkipped: (
        "the command exited {exit_code}, so any steps after the tests did not run"
    ),
    doubts.IgnoredFilesKept: (
        "git ignores these, so they do not land (copies are in {copies}): {files}"
    ),
    doubts.InstallSkipped: lambda cause: (
        "`{command}` failed" + (", so your installed packages were used" if cause.replaced else "")
    ),
    doubts.NoSandbox: "the check ran without a sandbox: {detail}",
    doubts.SandboxLifted: lambda cause: (
        f"{SUBJECTS[cause.use]} ran without a sandbox: {FAILS_INSIDE}"
    ),
    doubts.SandboxGranted: lambda cause: (
        f"the sandbox let {SUBJECTS[cause.use]} {{grants:join=, }}, as it needs to"
    ),
    obstacles.BranchBlocked: (
        "{branch} cannot move. Commit or move what is in the way, then answer.\n{detail}"
    ),
}
