"""The wording of gaps."""

from events.causes import gaps
from projections.text.phrases.template import Phrases

PHRASES: Phrases = {
    gaps.AgentDoubts: 'the agent says: "{words}"',
    gaps.OutputUnread: "the command's output could not be read, so only its exit code was judged",
    gaps.OwnTests: "these tests are the agent's own: {names:list}",
    gaps.NoTestHolds: (
        "no test shows that the goal is met, since the agent reported `no_test`: {reason}"
    ),
    gaps.NoSpec: "the plan has no spec, so the work was held to the goal's words alone",
    gaps.WeakeningCommitted: "{inherited}. It was committed since, so it was taken as yours",
    gaps.CommandChanged: (
        "the command changed since the baseline, so no test is known to have turned green"
    ),
    gaps.GreenAlready: (
        "the check was already green before the work, so it does not show the goal is met"
    ),
    gaps.NoFileChanged: (
        "no checkpointed file changed: the fix is in ignored files or the environment"
    ),
    gaps.ResultsCached: "the test runner answered from its cache",
    gaps.TestsSkipped: "{count:count=skipped test} did not run",
    gaps.TestsTolerated: "tolerated, and still failing: {names:list}",
    gaps.TestsFlaky: "flaky: {names:list}",
    gaps.NotCheckpointed: "checkpoints and rollback do not cover: {paths:join=; }",
    gaps.CheckChangedFiles: "the check itself changed these, untested since: {paths:list}",
    gaps.AgentAppealed: "the agent reported '{status}': {detail}",
    gaps.RulesChanged: (
        "Automata's own settings changed, so read them before the next run: {paths:list}"
    ),
    gaps.MessageCutShort: (
        "the agent's last turn was cut short, so it may not have acted on your last message"
    ),
    gaps.MessageUndelivered: "your last message did not reach the agent",
    gaps.OpinionBeforeRevision: "the second opinion was given before the work was revised",
    gaps.OpinionNotAsked: "no second opinion was asked for",
    gaps.OpinionNotGiven: "the second opinion did not happen: {why}",
    gaps.OpinionNotFollowed: "the second opinion was not followed up: {why}",
    gaps.SpecUnverified: "no verifier compared the work with the spec (--verify-spec)",
    gaps.VerdictLacking: "the work was not verified against the goal: {judge}",
    gaps.CostEstimated: "a turn was killed, so the cost is partly an estimate",
    gaps.BaseStale: "{lag}",
    gaps.RuntimeUnobserved: "runtime behaviour, speed and security were not observed",
}
