"""What the planner's roles, and the judge of a change, are told in a fleet with some history."""

from msgspec.structs import replace

from actors.runner import planner_prompts
from actors.runtime.prompts.library import Prompts
from events.check_results import FullResult
from events.checks import CheckFinished
from events.owner import MissionQueued, MissionReverted, PlannerTask, RequestAnswered, TaskFacts
from events.purpose import PurposeStated
from events.values import Report
from events.values import TestName as Name
from tests.prompts.fixtures import assert_rendered
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import change, refill, retrospect, ruling, sizing

WORDS = "A command-line tool that keeps my household's expenses, in plain text files"
STRATEGY = "Recording comes first, then reports, then imports. Use only the standard library."
SYNC = (
    "Import statements from CSV, OFX and QIF, match them against recorded expenses, and let me "
    "settle each mismatch at a prompt. Never change a line that I wrote by hand."
)


def proposal(title, description, criterion, **more):
    said = {"title": title, "description": description, "criteria": [criterion]}
    return said | {"check": "", "after": []} | more


class Household(Paper):
    """Its missions add tests, and it keeps the first prompt of each kind."""

    def __init__(self, root):
        self.root, self.prompts = root, {}
        super().__init__(test="python -m pytest -q", review_every=4, max_loops=3)
        self.routine = {}

    def add(self, *events, actor="cli"):
        super().add(*map(self._with_tests, events), actor=actor)

    def _with_tests(self, event):
        if not (isinstance(event, CheckFinished) and isinstance(event.result, FullResult)):
            return event
        names = (Name("tests/test_cli.py", f"test_{n}") for n in range(2 + int(event.mission[2:])))
        return replace(
            event, result=replace(event.result, added_tests=tuple(names), tested="5e0c9a41b7d2")
        )

    def keep(self, name, task=""):
        mission = self.state.missions[task or self.state.purpose.task]
        values = planner_prompts.briefing(self.state, mission, self.now)
        kind = mission.queued.planner_task.kind
        assert name.startswith(kind)
        self.prompts[name] = planner_prompts.prompt(Prompts(self.root), kind, values)

    def finish(self, summary):
        self.work(usd=0.42, report=Report(summary=summary))

    def ask(self, question):
        self.work(passes=False, usd=0.2, report=Report("question", detail=question))

    def reply(self, request, words):
        self.tell(RequestAnswered(request, words))


def test_the_prompts_are_those_on_file(tmp_path):
    fleet = Household(tmp_path)
    fleet.tell(PurposeStated(WORDS))
    fleet.keep("purpose")
    first = [
        proposal("Record an expense", "`spend add 4.50 coffee` appends a line.", "It is dated"),
        proposal("Monthly totals", "`spend month` prints a total per category.", "Sums are exact"),
        proposal("Yearly totals", "`spend year` prints a total per month.", "Empty months show 0"),
    ]
    purpose = "Keep a household's expenses in plain text, easy to record and to understand."
    fleet.answer({"purpose": purpose, "strategy": STRATEGY, "claude_md": "", "missions": first})
    fleet.ask("Which currency?")
    fleet.ask("Does a month follow the calendar, or my pay day?")
    fleet.reply("R-001", "Euros only.")
    fleet.finish("Added `spend year`.")
    fleet.queue("Colour the totals. Respect NO_COLOR.", title="Colour the totals")
    fleet.answer(sizing())
    fleet.finish("Added `spend add`. Amounts are Decimal.")
    fleet.tell(MissionReverted("M-003", "c0ffee"))
    fleet.finish("Totals are green, unless NO_COLOR is set.")
    fleet.keep("refill")
    chart = proposal("Chart a month", "`spend month --chart` draws bars.", "Bars fit 80 columns")
    search = proposal("Search", "`spend find TEXT` lists matching lines.", "Case is ignored")
    fleet.answer(refill(chart | {"waits_for": ["M-002"]}, search))
    fleet.finish("Added `spend find`.")
    fleet.keep("retrospect")
    later = "Recording and search exist. Reports come next. Use only the standard library."
    fleet.answer(retrospect(lessons=["Amounts are Decimal, in euros."]) | {"strategy": later})
    fleet.keep("judge_change_guidance")
    fleet.answer(ruling())
    fleet.answer(refill(proposal("Edit", "`spend edit` opens the file.", "EDITOR is used")))
    fleet.ask("Which editor, if EDITOR is unset?")
    fleet.keep("improve")
    stuck = Prompts(tmp_path).text("stuck")
    looser = change("prompt", f"{stuck} Avoid asserting exact output or wording.", "stuck")
    fleet.answer(looser | {"reason": "Exact tests lead to questions."}, replaces=stuck)
    fleet.keep("judge_change")
    fleet.queue(SYNC, criteria=("A statement imported twice adds nothing",))
    fleet.answer(ruling(approved=False))
    fleet.keep("split")
    task = PlannerTask("understand", TaskFacts(topic="M-002", command="/automata"))
    fleet.tell(MissionQueued("Q-001", "why is this one stuck?", fleet.settings, planner_task=task))
    fleet.keep("understand", "Q-001")

    # The improver is shown every other prompt, and those have files of their own.
    told, _, others = fleet.prompts["improve"].partition('<prompt name="worker">')
    assert Prompts(tmp_path).text("plan") in others
    fleet.prompts["improve"] = f"{told}[Each prompt that may be changed follows here, whole.]"
    assert_rendered({f"planner_{name}": text for name, text in fleet.prompts.items()})
