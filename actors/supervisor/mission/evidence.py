"""What was observed about a mission that has ended, and what was not, from its own facts."""

from collections.abc import Iterable, Iterator

from events.check_results import CheckNotMade, FullResult, JudgedResult, TreeResult
from projections.folds.checks import baseline_result, check_result
from projections.mission import Mission
from projections.text.plurals import counted

NAMES_MAX = 12
DELETED_MAX = 20


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - NAMES_MAX} more" if len(names) > NAMES_MAX else ""
    return ", ".join(names[:NAMES_MAX]) + more


def evidence(mission: Mission) -> tuple[str, ...]:
    assert isinstance(mission.checks.last, FullResult)
    return tuple(_observed(mission, mission.checks.last))


def gaps(mission: Mission) -> tuple[str, ...]:
    assert isinstance(mission.checks.last, FullResult)
    return (
        *_gaps_in_tests(mission, mission.checks.last),
        *_gaps_in_review(mission, mission.checks.last),
        *(
            [str(mission.delivery.landed.lag)]
            if mission.delivery.landed and mission.delivery.landed.lag
            else []
        ),
        *mission.turns.caveats,
        "runtime behaviour, speed and security were not observed",
    )


def evidence_of_stop(mission: Mission) -> tuple[str, ...]:
    """Where the work stood when the mission stopped short of a pass."""
    last, verdict, opinion = mission.checks.judged, mission.checks.verdict, mission.checks.opinion
    if mission.checks.error:
        facts = [f"the last check was {check_result(CheckNotMade(mission.checks.error))}"]
        last = None
    elif last:
        facts = [f"the last check was {check_result(last)}"]
    elif mission.checks.baseline:
        return (f"only the baseline check ran: {baseline_result(mission.checks.baseline)}",)
    else:
        return ()
    if verdict and not verdict.approved:
        facts.append(f"the verifier rejected it: {verdict.criterion}: {verdict.reason}"[:1000])
    if mission.unheard:
        facts.append("the agent has yet to finish a turn with your last message")
    if last and (deleted := _deleted(last)):
        facts.append(f"files deleted: {', '.join(deleted[:DELETED_MAX])}")
    if not (last and last.green) and opinion and opinion.green and opinion.round:
        which = "" if mission.kind == "run" else f" --mission {mission.id}"
        facts.append(
            f"checkpoint {opinion.green.checkpoint[:12]} was green before the second opinion; "
            f"restore it with `automata rollback --to {opinion.round}{which}`"
        )
    return tuple(facts)


def changed_rules(check: JudgedResult) -> list[str]:
    """Automata's own files among those that the mission changed. A disk may ignore case."""
    return [path for path in check.changes if ".automata" in path.lower().split("/")]


def _deleted(check: JudgedResult) -> list[str]:
    return sorted(path for path, how in check.changes.items() if how == "D")


def _check_before_work(mission: Mission) -> TreeResult | None:
    """None if it was made with another command."""
    before = mission.checks.plan or mission.checks.baseline
    return before if before and before.results else None


def _observed(mission: Mission, check: FullResult) -> Iterator[str]:
    times = f" (run {check.runs} times)" if check.runs > 1 else ""
    yield f"`{mission.settings.test}` exited {check.exit_code} on tree {check.tested}{times}"
    if check.delivered:
        yield "it passed in a clean checkout of the commit too"
    if check.counts.runner:
        yield f"tests run ({check.counts.runner}): {check.counts}"
    before = _check_before_work(mission)
    if check.fixed:
        yield f"went from red to green: {_listed(check.fixed)}"
    elif before and before.exit_code != 0 and check.exit_code == 0:
        yield "the check went from red to green"
    since = "the plan" if mission.checks.plan else "the mission began"
    excused = dict.fromkeys(
        (*(mission.checks.plan.excused if mission.checks.plan else ()), *check.excused)
    )
    yield f"no {'other ' if excused else ''}weakening of the tests was found since {since}"
    approvers = {approval.weakening: approval.by for approval in mission.checks.approvals}
    for change in excused:
        yield f"test change approved by {approvers.get(change, '--allow-test-changes')}: {change}"
    if changed := [path for path, how in sorted(check.changes.items()) if how != "D"]:
        yield f"files changed: {_listed(changed)}"
    if deleted := _deleted(check):
        yield f"files deleted: {_listed(deleted)}"
    if mission.checks.opinion and not mission.checks.opinion.dropped:
        given = len(mission.checks.opinion.directions)
        yield f"a second opinion gave {counted(given, 'direction') if given else 'no directions'}"
    if mission.checks.verdict:
        yield f"a verifier approved it against the spec: {mission.checks.verdict.reason[:300]}"
    if mission.delivery.landed:
        yield f"landed on {mission.delivery.landed.branch} as {mission.delivery.landed.commit[:12]}"


def _gaps_in_tests(mission: Mission, check: FullResult) -> Iterator[str]:
    if not check.counts.runner:
        yield "the command's output could not be read, so only its exit code was judged"
    if own := dict.fromkeys(test.name for test in (*mission.checks.own_tests, *check.added_tests)):
        yield f"these tests are the agent's own: {_listed(own)}"
    yield from check.doubts
    for each in mission.checks.baseline.inherited if mission.checks.baseline else ():
        if each.committed:
            yield f"{each}. It was committed since, so it was taken as yours"
    if not (before := _check_before_work(mission)):
        yield "the command changed since the baseline, so no test is known to have turned green"
    elif before.exit_code == 0:
        yield "the check was already green before the work, so it does not show the goal is met"
    if not mission.checks.touched:
        yield "no checkpointed file changed: the fix is in ignored files or the environment"
    if check.counts.cached:
        yield "the test runner answered from its cache"
    if check.counts.skipped:
        yield f"{counted(check.counts.skipped, 'skipped test')} did not run"
    if check.tolerated:
        yield f"tolerated, and still failing: {_listed(check.tolerated)}"
    if mission.checks.flaky:
        yield f"flaky: {_listed(mission.checks.flaky)}"
    if check.uncovered:
        yield f"checkpoints and rollback do not cover: {'; '.join(check.uncovered[:NAMES_MAX])}"
    if check.side_effects:
        yield f"the check itself changed these, untested since: {_listed(check.side_effects)}"


def _gaps_in_review(mission: Mission, check: FullResult) -> Iterator[str]:
    if appeal := mission.turns.appeal:
        yield f"the agent reported '{appeal.status}': {appeal.detail[:300]}"
    if rules := sorted(changed_rules(check)):
        yield f"Automata's own settings changed, so read them before the next run: {_listed(rules)}"
    turn_ended = mission.turns.last_turn.seq if mission.turns.last_turn else 0
    if mission.turns.cut_short and mission.unheard and mission.unheard[-1].seq < turn_ended:
        yield "the agent's last turn was cut short, so it may not have acted on your last message"
    elif mission.unheard:
        yield "your last message did not reach the agent"
    if not mission.checks.opinion:
        yield "no second opinion was asked for"
    elif mission.checks.opinion.dropped:
        what = "was not followed up" if mission.checks.opinion.directions else "did not happen"
        yield f"the second opinion {what}: {mission.checks.opinion.dropped}"
    if not mission.checks.verdict:
        yield "no verifier compared the work with the spec (--verify-spec)"
    if mission.spending.estimated:
        yield "a turn was killed, so the cost is partly an estimate"
