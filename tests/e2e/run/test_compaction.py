"""The real CLI compacts its conversation, and the next round is told everything again."""

from tests.support.project import BARE, FIX
from tests.support.script import always, bash, say, when


def test_a_compaction_is_logged_and_the_next_round_has_the_whole_goal_and_the_rules(project):
    full = bash("cat calc.py", usage={"input_tokens": 990_000, "output_tokens": 20})
    caveat = "I could not try it with floats."
    project.model(
        when("The check is red", bash(FIX), say(f"Fixed. {caveat}")),
        when("Begin.", full, times=1),
        always(say("<summary>Some work on calc.py.</summary>")),
    )
    result = project.run(*BARE, "--budget-usd", "100", goal="Fix add\n\nKeep its signature.")
    assert len(project.events("context_compacted")) == 1
    told = next(each["prompt"] for each in project.requests() if "check is red." in each["prompt"])
    assert all(
        words in told for words in ("Keep its signature.", "Never weaken", "automata-report")
    )
    assert result["gaps"][0] == f'the agent says: "{caveat}"'
    shown = project.automata("mission", "show", "M-001").stdout
    assert shown.index(caveat) < shown.index("The agent's summary")
