"""An event holds what its writer worked out, and a planner task holds no more than its facts."""

import json

from msgspec.structs import replace

from actors.runner import planner_prompts
from actors.runtime.prompts.library import Prompts
from events.log.codec import encode
from events.owner import Caps, PlannerTask, RequestAnswered, TaskFacts
from events.turns import TurnStarted
from projections.rules.billing import billed_turn
from projections.rules.owner_messages import Interface, answering
from tests.support.paper_fleet import Paper


def over_budget():
    fleet = Paper(budget_usd=1.0, max_loops=5)
    fleet.queue()
    return fleet, fleet.work(passes=False, usd=1.25)


def prompt_of(fleet, name, root):
    mission = fleet.state.missions[name]
    values = planner_prompts.briefing(fleet.state, mission, fleet.now)
    return planner_prompts.prompt(Prompts(root, None), mission.queued.planner_task.kind, values)


def test_a_yes_to_more_budget_holds_the_new_caps():
    fleet, _ = over_budget()
    (answer,) = answering(fleet.state, fleet.state.requests["R-001"], "yes", Interface()).events
    assert answer.caps == Caps(2.25, None)


def test_the_caps_that_an_answer_holds_are_the_ones_in_force():
    fleet, mission = over_budget()
    fleet.add(RequestAnswered("R-001", "yes", True, caps=Caps(7.0, 900)))
    assert (mission.settings.budget_usd, mission.settings.budget_tokens) == (7.0, 900)


def test_a_yes_of_format_1_still_allows_as_much_again():
    fleet, mission = over_budget()
    fleet.add(RequestAnswered("R-001", "yes", True))
    assert mission.settings.budget_usd == 2.25


def test_a_turn_that_leaves_a_subscription_holds_the_cap_that_then_applies():
    fleet = Paper(billing="subscription", budget_usd=None)
    mission = fleet.state.missions[fleet.queue()]
    started = TurnStarted(mission.id, 1, 1, "session", True, "", {})
    started = billed_turn(mission, started, "an API key")
    assert started.cap_usd == 10.0
    fleet.add(replace(started, cap_usd=3.0))
    assert (mission.settings.billing, mission.settings.budget_usd) == ("api", 3.0)


def test_a_planner_task_stores_its_kind_and_its_facts():
    fleet = Paper().meet_friction()
    stored = json.loads(encode(fleet.state.missions["I-001"].queued))
    assert stored["chore"] == {"prompt": "improve", "values": {"key": "rejection:guard-git-push"}}


def test_an_improvements_prompt_is_made_from_the_state(tmp_path):
    prompt = prompt_of(Paper().meet_friction(), "I-001", tmp_path)
    assert "The problem: 3 missions met rejection:guard-git-push. That means: the guard" in prompt
    assert prompt.count("How it ended: The mission ended as passed after 1 round") == 3
    assert "which you should not repeat:\nNone." in prompt
    assert "stagnation (now 3) from 2 to 6" in prompt


def test_a_messages_prompt_is_made_from_its_facts(tmp_path):
    fleet = Paper()
    fleet.queue("Add tags")
    task = PlannerTask("understand", TaskFacts(topic="M-001", is_question=True, command="/notes"))
    prompt = prompt_of(fleet, fleet.queue("How far is it?", planner_task=task), tmp_path)
    assert "It is in the thread of M-001. The owner says that it is a question." in prompt
    assert all(part in prompt for part in ("How far is it?", "Add tags", "`/notes`"))
