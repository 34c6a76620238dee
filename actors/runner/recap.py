"""What a worker's prompt says of the mission's earlier turns."""

from projections.mission import Mission
from projections.text.briefing import line
from projections.worker_account import shorten

HANDOFF_ROUNDS = 5
CAVEAT_CHARS = 160
SUMMARY_CHARS = 1500


def caveats(mission: Mission) -> str:
    numbered = enumerate(mission.turns.account.caveats, 1)
    listed = "\n".join(f"{n}. {shorten(each, CAVEAT_CHARS)}" for n, each in numbered)
    return listed and (
        "These caveats are on record, so do not repeat them. Give the numbers of any that no "
        f'longer hold in your report, as `"withdrawn": [1]`.\n{listed}'
    )


def handoff(mission: Mission, *, fresh: bool) -> str:
    rounds = "\n".join(
        f"- Round {past.number}: {past.result}"
        + (past.summary and f". Summary: {line(past.summary)}")
        for past in mission.checks.history[-HANDOFF_ROUNDS:]
    )
    if not fresh:
        heading = (
            "You are already at work on this. Where you remember it otherwise, the above holds."
        )
    elif mission.turns.acted or rounds:
        heading = "You take over from an earlier session; its work is in the tree."
    else:
        return ""
    if mission.turns.undos:
        heading += " The owner has rolled some or all of that work back, so go by the files."
    account = mission.turns.account
    is_cut = not account.provisional and account.first and account.first not in rounds
    first = f"The first summary of the work: {shorten(account.first, SUMMARY_CHARS)}"
    return "\n".join(filter(None, (heading, rounds, first if is_cut else "")))


def cut_short(mission: Mission) -> str:
    if not mission.turns.cut_short:
        return ""
    return f"The last turn was cut short ({mission.turns.cut_short[:200]}). Look at what it left."
