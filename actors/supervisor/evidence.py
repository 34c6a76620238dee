"""What was observed about a pass, and what was not. Both come from the mission's own facts."""

from collections.abc import Iterable, Iterator

from events.checks import CheckFinished
from projections.mission import Mission

NAMES_MAX = 12


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - NAMES_MAX} more" if len(names) > NAMES_MAX else ""
    return ", ".join(names[:NAMES_MAX]) + more


def evidence(mission: Mission) -> tuple[str, ...]:
    assert mission.check
    return tuple(_observed(mission, mission.check))


def gaps(mission: Mission) -> tuple[str, ...]:
    assert mission.check
    return (
        *_gaps_in_tests(mission, mission.check),
        *_gaps_in_review(mission),
        *mission.caveats,
        "runtime behaviour, speed and security were not observed",
    )


def _start(mission: Mission) -> CheckFinished | None:
    """The check from before the work, if it was made with the same command."""
    before = mission.plan or mission.baseline
    return before if before and before.results else None


def _observed(mission: Mission, check: CheckFinished) -> Iterator[str]:
    times = f" (run {check.runs} times)" if check.runs > 1 else ""
    yield f"`{mission.settings.test}` exited {check.exit_code} on tree {check.tested}{times}"
    if check.counts.runner:
        yield f"tests run ({check.counts.runner}): {check.counts}"
    if check.fixed:
        yield f"went from red to green: {_listed(check.fixed)}"
    elif (before := _start(mission)) and before.exit_code != 0 and check.exit_code == 0:
        yield "the check went from red to green"
    since = "the plan" if mission.plan else "the mission began"
    excused = dict.fromkeys((*(mission.plan.excused if mission.plan else ()), *check.excused))
    yield f"no {'other ' if excused else ''}weakening of the tests was found since {since}"
    approvers = {approval.weakening: approval.by for approval in mission.approvals}
    for change in excused:
        yield f"test change approved by {approvers.get(change, '--allow-test-changes')}: {change}"
    if changed := [path for path, how in sorted(check.changes.items()) if how != "D"]:
        yield f"files changed: {_listed(changed)}"
    if deleted := [path for path, how in sorted(check.changes.items()) if how == "D"]:
        yield f"files deleted: {_listed(deleted)}"
    if mission.opinion and not mission.opinion.dropped:
        yield f"a second opinion gave {len(mission.opinion.directions) or 'no'} direction(s)"
    if mission.verdict:
        yield f"a verifier approved it against the spec: {mission.verdict.reason[:300]}"
    if mission.landed:
        yield f"landed on {mission.landed.branch} as {mission.landed.commit[:12]}"


def _gaps_in_tests(mission: Mission, check: CheckFinished) -> Iterator[str]:
    if not check.counts.runner:
        yield "the command's output could not be read, so only its exit code was judged"
    if own := dict.fromkeys(test.name for test in (*mission.own_tests, *check.added_tests)):
        yield f"these tests are the agent's own: {_listed(own)}"
    yield from check.doubts
    if not (before := _start(mission)):
        yield "the command changed since the baseline, so no test is known to have turned green"
    elif before.exit_code == 0:
        yield "the check was already green before the work, so it does not show the goal is met"
    if not mission.touched:
        yield "no checkpointed file changed: the fix is in ignored files or the environment"
    if check.counts.cached:
        yield "the test runner answered from its cache"
    if check.counts.skipped:
        yield f"{check.counts.skipped} skipped test(s) did not run"
    if check.tolerated:
        yield f"tolerated, and still failing: {_listed(check.tolerated)}"
    if mission.flaky:
        yield f"flaky: {_listed(mission.flaky)}"
    if check.side_effects:
        yield f"the check itself changed these, untested since: {_listed(check.side_effects)}"


def _gaps_in_review(mission: Mission) -> Iterator[str]:
    if mission.appeal:
        yield f"the agent reported '{mission.appeal.status}': {mission.appeal.detail[:300]}"
    changes = mission.check.changes if mission.check else {}
    if rules := [path for path in sorted(changes) if ".automata/" in path]:
        yield f"Automata's own settings changed, so read them before the next run: {_listed(rules)}"
    if mission.unheard:
        yield "your last message did not reach the agent"
    if not mission.opinion:
        yield "no second opinion was asked for"
    elif mission.opinion.dropped:
        what = "was not followed up" if mission.opinion.directions else "did not happen"
        yield f"the second opinion {what}: {mission.opinion.dropped}"
    if not mission.verdict:
        yield "no verifier compared the work with the spec (--verify-spec)"
    if mission.estimated:
        yield "a turn was killed, so the cost is partly an estimate"
