"""The worker's summary and caveats, from its last messages to the mission's gaps."""

import json

import pytest

from adapters.agents.answers import report_in, report_of
from automata.reporting import mission_text
from events.values import Report
from projections.text.wording import render_all
from projections.worker_account import WorkerAccount
from tests.support.paper_fleet import Paper

UNTRIED = "I could not try `pip install` here."


def block(**fields):
    return f"\n```automata-report\n{json.dumps(fields)}\n```"


def account_of(*messages, plans=0):
    account = WorkerAccount()
    for number, message in enumerate(messages):
        account = account.after(report_in(message), planning=number < plans)
    return account


@pytest.mark.parametrize(
    ("message", "caveats"),
    [
        ("Done." + block(status="done", caveats=["Only\nLinux."]), ["Only Linux."]),
        ("Done." + block(status="done", caveats="Only Linux."), ["Only Linux."]),
        ("Done." + block(status="done", caveats=None), []),
        (f"Added a wheel. {UNTRIED} All is green.", [UNTRIED]),
        (
            "Fixed.\n\n- I haven't\n  tested on Windows\n- Renamed x",
            ["I haven't tested on Windows"],
        ),
        ("Ok.\n## Caveats\n- No IPv6.\n- Slow.\n\nThanks.", ["No IPv6.", "Slow."]),
        ("Ok.\n\n**Warning:** the ids changed.", ["**Warning:** the ids changed."]),
        ("The parser could not read tabs, so I fixed it. I did not change the tests.", []),
        ("Output:\n```\nI could not run it\n```", []),
    ],
)
def test_caveats_come_from_the_report_or_else_from_the_prose(message, caveats):
    assert list(report_in(message).caveats) == caveats


def test_odd_caveats_do_not_cost_a_report_its_status():
    assert report_in(block(status="blocked", caveats=7, withdrawn={"a": 1})).status == "blocked"


def test_a_reply_adds_to_the_summary_and_only_the_plans_is_replaced():
    account = account_of("Wrote a spec.", "Added X. Mind Y.", "Both were real.", "", plans=1)
    assert account.summary == "Added X. Mind Y.\n\nLater: Both were real."


def test_a_reply_to_a_stop_hook_costs_neither_the_summary_nor_the_report():
    first = "Added X." + block(status="question", detail="Which?", caveats=["A"])
    report = report_of([first, "Ran the linter." + block(status="done", caveats=["B"])])
    assert report == Report("question", "Added X.\n\nLater: Ran the linter.", "Which?", ("A", "B"))


def test_a_caveat_stands_until_the_worker_withdraws_it():
    said = [block(caveats=["A", "B"]), block(caveats=["C"]), block(caveats=[])]
    assert account_of(*said).caveats == ("A", "B", "C")
    assert account_of(*said, block(withdrawn=[2, 9])).caveats == ("A", "C")


def test_a_brief_account_keeps_the_start_the_closing_warning_and_the_caveats():
    work = f"Added X. {'More detail. ' * 200}Run the migration." + block(caveats=[UNTRIED])
    brief = account_of(work, "Both were real.").brief(300)
    assert brief.startswith("Added X.")
    assert brief.endswith(f"Run the migration. Later: Both were real. Its caveats: {UNTRIED}")
    assert "detail. [...] " in brief
    assert len(brief) <= 300


@pytest.mark.parametrize("passes", [True, False])
def test_the_owner_sees_the_caveats_once_as_the_agents_words(passes):
    paper = Paper()
    paper.queue()
    mission = paper.work(passes=passes, report=Report(summary="Did it.", caveats=(UNTRIED,)))
    assert mission_text(paper.state, mission).count(UNTRIED) == 1
    if passes:
        assert render_all(mission.ended.gaps)[0] == f'the agent says: "{UNTRIED}"'
