"""A friction's key in words, for those who have never seen the keys."""

GUARD = "rejection:guard-"
# Each is a clause about one mission.
CLAUSES = {
    "error:agent-crashed": "the agent's process ended without a result",
    "error:request-rejected": "the model's API refused a request",
    "error:check-not-made": "the check could not be run",
    "error:flaky-test": "a test failed, then passed when it was run again",
    "error:merge-conflict": "the work conflicted with work that had landed meanwhile",
    "repeat:same-failure": "the check failed in the same way round after round",
    "repeat:failing-call": "the agent kept repeating a tool call that failed",
    "stall:stagnated": "the work was stopped for making no progress",
    "stall:exhausted": "the rounds or the time ran out before a pass",
    "stall:over_budget": "the budget ran out before a pass",
    "rejection:weakened-tests": "an existing test was weakened without approval",
    "rejection:plan": "the plan was sent back, for its spec or its tests",
    "rejection:verifier": "the check was green, but the judge found the goal unmet",
    "owner:question": "the work had to wait for the owner to answer a question",
    "owner:environment": "the work had to wait for the owner to fix the environment",
    "owner:test_change": "the work had to wait for the owner to rule on a changed test",
    "owner:steered": "the owner had to send the agent a correction",
    "owner:rolled-back": "the owner rolled the work back",
    "owner:reverted": "the owner reverted the work after it had landed",
    "owner:asked-for-changes": "a maintainer asked for changes to the delivered work",
    "rejection:ci": "the check was green, but the project's CI failed on the pull request",
    "owner:closed": "the pull request was closed without being merged",
    "slow:turn-timed-out": "a turn ran past its time limit",
    "slow:check": "the check took over ten minutes",
    "context:turn-lost": "a turn was lost to a crash or a restart",
}


def in_words(key: str) -> str:
    if key.startswith(GUARD):
        return f"the guard denied a tool call under its {key.removeprefix(GUARD)} rule"
    return CLAUSES.get(key) or key.partition(":")[2].replace("-", " ").replace("_", " ")
