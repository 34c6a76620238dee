"""Small pure rules: stagnation, waits, answers, settings and the ranking of lenses."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.runner.worker_prompts import lessons
from actors.supervisor.mission import api_errors
from actors.supervisor.mission.stagnation import about_to_stagnate, stagnated
from actors.trigger.decide import effectiveness
from automata.config.settings import given_settings
from automata.preflight.mission import deadline_from
from automata.workspace import Workspace
from events.missions import MissionEnded
from events.opinions import TriggerMeasured
from events.owner import MissionQueued, RequestAnswered, RequestOpened
from events.settings import Settings
from events.turns import LoopNoticed, Spent, TurnEnded
from events.values import Direction
from projections.effectiveness import LENSES, Effectiveness, fold, ranking
from projections.evolve import replayed
from projections.rules.barriers import barrier
from projections.rules.replies import approval_in


@pytest.mark.parametrize(
    ("failures", "limit", "ends"),
    [
        ("aaa", 3, True),
        ("baaa", 3, True),
        ("aab", 3, False),
        ("543", 3, False),
        ("abab", 3, True),
        ("abac", 3, False),
        ("aaaa", 0, False),
        ("aa", 2, True),
        ("abab", 5, False),
        (["", "", ""], 3, False),
    ],
)
def test_the_same_failure_or_a_back_and_forth_is_stagnation(failures, limit, ends):
    assert bool(stagnated(list(failures), limit)) is ends


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from("abc"), min_size=2), st.integers(2, 5))
def test_the_agent_is_always_warned_one_round_before(failures, limit):
    assert not stagnated(failures, limit) or about_to_stagnate(failures[:-1], limit)


def wait_after(ending, setbacks, resets_at=None):
    state = replayed([MissionQueued("M-001", "goal", Settings(), seq=1)])
    mission = state.missions["M-001"]
    mission.turns.trouble, mission.turns.setbacks = (
        TurnEnded("M-001", 1, 1, ending, resets_at=resets_at),
        setbacks,
    )
    (wait,) = api_errors.respond(state, mission, now=1000.0)
    return wait.kind, wait.until - 1000


def test_a_throttle_gets_a_short_back_off_and_a_quota_its_reset():
    assert [wait_after("overloaded", n)[1] for n in (1, 2, 3, 30)] == [2, 4, 8, 300]
    assert wait_after("limited", 1, resets_at=5000) == ("limit", 4002)


def test_a_limit_that_outlasts_its_stated_reset_is_probed_without_spinning():
    assert [wait_after("limited", n, resets_at=900)[1] for n in (1, 2, 99)] == [60, 120, 1800]
    assert wait_after("limited", 1, resets_at=1e12) == ("limit", 60)


@pytest.mark.parametrize(
    ("text", "approved"),
    [
        ("yes", True),
        ("Yes, the spec changed", True),
        ("OK!", True),
        ("no", False),
        ("No, keep it", False),
        ("yes, but not that one", None),
        ("yesterday it worked", None),
        ("not sure", None),
        ("yes, once the release is out", None),
        ("Yes, after I have looked", None),
        ("yes, just this once", True),
        ("yes, it changed after the review", True),
        ("OK, go ahead", True),
        ("no thanks", False),
        ("nonsense", None),
        ("ok, let me look first", None),
        ("Yes; however, keep the old one", None),
        ("No problem, go ahead", None),
        ("non-breaking changes only", None),
        (":+1:", True),
        (":+1::skin-tone-3:", True),
        ("はい。", True),
        ("¡Sí!", True),
        ("Oui !", True),
        ("Нет", False),
        ("不错", None),
        ("no hay problema", None),
        ("n’hésite pas", None),
    ],
)
def test_only_a_plain_yes_approves(text, approved):
    assert approval_in(text) is approved


def test_a_flag_beats_a_variable_which_beats_the_file_as_windows_saves_it(tmp_path, monkeypatch):
    (tmp_path / ".automata").mkdir()
    lines = 'max-loops = 1\r\nstagnation = 1\r\nbudget_usd = "none"\r\ntest = "pytest -k 한글"\r\n'
    (tmp_path / ".automata/config.toml").write_bytes(lines.encode("utf-8-sig"))
    monkeypatch.setenv("AUTOMATA_MAX_LOOPS", "2")
    monkeypatch.setenv("AUTOMATA_STAGNATION", "2")
    given = given_settings(Workspace(tmp_path, None, tmp_path), {"stagnation": "3"})
    assert given == {"max_loops": 2, "stagnation": 3, "budget_usd": None, "test": "pytest -k 한글"}


def test_a_deadline_is_the_next_time_that_the_clock_shows_it():
    evening = datetime.fromisoformat("2027-01-02T23:00").timestamp()
    assert deadline_from("07:00", evening) - evening == 8 * 3600
    assert deadline_from("23:30", evening) - evening == 1800


def test_effectiveness_is_graded_by_new_files_areas_and_calls():
    grades = [
        effectiveness(*new) for new in [(3, 0, 0), (1, 1, 0), (1, 0, 0), (0, 0, 5), (0, 0, 4)]
    ]
    assert grades == ["high", "high", "medium", "medium", "low"]


def test_a_defect_outranks_activity_and_every_lens_is_still_tried():
    record, firsts = Effectiveness(), []
    for _ in range(60):
        firsts.append(lens := ranking(record)[0])
        found = lens == "uneven-depth"
        directions = (Direction(lens, "fact", "look"),)
        grade = "low" if found else "high"
        fold(record, TriggerMeasured("M-001", directions, grade, (), (), 0, 0.0, (), found))
    assert set(firsts[10:]) == set(LENSES)
    assert firsts.count("uneven-depth") > 40


def test_a_new_session_is_told_of_related_friction_a_rising_trend_and_its_own_stall():
    events = []
    for number, goal in enumerate(["Tidy imports"] * 2 + ["Speed up invoice export"] * 2, 1):
        name = f"M-00{number}"
        events.append(MissionQueued(name, goal, Settings()))
        events += [LoopNoticed(name, 1, "Bash make")] * (number > 2)
        events.append(MissionEnded(name, "stagnated" if number == 4 else "passed", "no headway"))
    state = replayed(replace(event, seq=seq) for seq, event in enumerate(events, 1))
    stalled, unrelated = (lessons(state, state.missions[name]) for name in ("M-004", "M-001"))
    assert "In related missions, the agent kept repeating a tool call" in stalled
    assert "rising" in stalled
    assert "stalled before: no headway" in stalled
    assert "Related" not in unrelated


def test_a_cap_that_the_owner_raised_is_reached_to_the_cent():
    dime = Spent("M-001", 0.1, "worker")
    raised = [
        MissionQueued("M-001", "goal", Settings(budget_usd=0.1)),
        *[dime] * 2,
        RequestOpened(request="R-001", mission="M-001", kind="budget", text="More?"),
        RequestAnswered("R-001", "yes", approved=True),
    ]
    before, after = replayed(raised), replayed([*raised, dime])
    assert barrier(before, before.missions["M-001"], 0) is None
    assert barrier(after, after.missions["M-001"], 0).outcome == "over_budget"
