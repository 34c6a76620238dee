"""A busy fleet with a slow suite, whose missions are ready together, clash and conflict."""

from events.settings import Settings
from tests.simulation.effects import GOAL

MISSIONS = 8


def with_batches(world):
    """A plot for `simulate`."""
    world.plot, world.suite_steps, world.odds_of_fix = "batches", 4, 0.9
    world.fleet = Settings(workers=world.random.randint(4, MISSIONS), daily_budget_usd=None)
    world.log.open()
    world.start("supervisor", "home")
    for _ in range(MISSIONS):
        judge = {"verify_spec": world.random.choice([False, "auto"]), "test_changes": "judge"}
        world.owner.queue(GOAL, Settings(test="check", plan=False, trigger=False, **judge))
    world.storm(meddling=0.02)
