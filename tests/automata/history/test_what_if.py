"""Other rules over a record, against really running the same scripts under those rules."""

import random

import pytest

from automata.history.other_rules import parse_rules, what_if_text
from automata.history.what_if import what_if
from events.owner import RequestAnswered
from tests.automata.history.simulation import Script, Simulation, random_script
from toolkit.errors import SetupError

CHOICES = {
    "stagnation": (0, 1, 2, 3, 4),
    "max_loops": (1, 2, 4, 10),
    "budget_usd": (0.5, 1.0, 1.5, 2.5, 4.0, None),
    "trigger": (True, False),
    "verify_spec": (True, False),
}


def history(*scripts, **settings):
    fleet = Simulation(**settings)
    for script in scripts:
        fleet.queue(script)
    return fleet.run()


def figures(mission):
    return mission.outcome, mission.turns.rounds, mission.spending.cost_usd


@pytest.mark.parametrize("seed", range(60))
def test_whatever_it_claims_to_know_is_what_those_rules_really_give(seed):
    rng = random.Random(seed)
    scripts = [random_script(rng) for _ in range(6)]
    recorded = {name: rng.choice(values) for name, values in CHOICES.items()} | {"workers": 3}
    rules = {name: rng.choice(CHOICES[name]) for name in rng.sample(sorted(CHOICES), 2)}
    record, truth = history(*scripts, **recorded), history(*scripts, **recorded | rules)
    result = what_if(record.events, rules)
    claimed = {mission.id: figures(mission) for mission in record.state.listed_missions()}
    for change in result.stopped_earlier:
        instead = change.instead
        claimed[change.mission] = (instead.outcome, instead.rounds, instead.cost_usd)
    for change in result.unknown:
        del claimed[change.mission]
    for name, claim in claimed.items():
        assert claim == pytest.approx(figures(truth.state.missions[name])), name
    same = what_if(record.events, {name: recorded[name] for name in CHOICES})
    assert (same.stopped_earlier, same.unknown) == ([], [])


def test_a_stricter_rule_saves_money_and_loses_a_late_pass_and_what_depended_on_it():
    fleet = Simulation(plan=False, trigger=False)
    late = fleet.queue(Script("late", (2, 2, 0)))
    fleet.queue(Script("hopeless", (1,)))
    fleet.queue(Script("easy"))
    fleet.queue(Script("needs the late one"), depends_on=(late,))
    result = what_if(fleet.run().events, {"stagnation": 2})
    found = [(c.mission, c.instead.outcome, c.saved_usd) for c in result.stopped_earlier]
    assert found == [
        ("M-001", "stagnated", 0.55),
        ("M-002", "stagnated", 0.55),
        ("M-004", "never_started", 0.55),
    ]
    assert what_if_text(result).endswith("Saved $1.65 of $4.40, and lost 2 passes.")


@pytest.mark.parametrize(
    ("recorded", "rules"),
    [
        ({}, {"stagnation": 0}),
        ({"max_loops": 2}, {"max_loops": 3}),
        ({"budget_usd": 0.75}, {"budget_usd": 5.0}),
    ],
)
def test_where_the_rules_would_go_on_past_the_record_it_says_it_cannot_know(recorded, rules):
    result = what_if(history(Script("hopeless", (1,)), **recorded).events, rules)
    assert [change.mission for change in result.unknown] == ["M-001"]
    assert (result.stopped_earlier, result.saved_usd, result.passes_lost) == ([], 0, 0)
    assert "Cannot know" in what_if_text(result)


def test_doing_without_second_opinions_names_the_defects_that_would_be_missed():
    fleet = history(Script("a", lens="absence", defect=True), Script("b", lens="absence"))
    changes = what_if(fleet.events, {"trigger": False}).stopped_earlier
    assert [(c.pass_lost, c.defect_missed) for c in changes] == [(False, True), (False, False)]


def test_a_cap_that_the_owner_raised_later_stays_raised():
    fleet = history(Script("dear", (3, 0)), budget_usd=1.0, trigger=False)
    fleet.add("cli", RequestAnswered("R-001", "yes", approved=True))
    fleet.run()
    result = what_if(fleet.events, {"budget_usd": 1.0})
    assert fleet.state.missions["M-001"].spending.cost_usd > 1.5
    assert what_if_text(result).endswith("nothing would have changed.")


def test_rules_are_read_as_settings_are():
    rules = parse_rules(["Max-Loops=4", "budget_usd=none", "trigger=off"])
    assert rules == {"max_loops": 4, "budget_usd": None, "trigger": False}


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("stagnation", "NAME=VALUE"),
        ("stagnaton=2", "Did you mean stagnation"),
        ("model=opus", "cannot be put through another model"),
        ("budget_usd=-1", "above 0"),
        ("budget_usd=nan", "above 0"),
    ],
)
def test_a_rule_that_cannot_be_used_is_refused_with_the_cause(given, complaint):
    with pytest.raises(SetupError, match=complaint):
        parse_rules([given])
