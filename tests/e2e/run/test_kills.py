import random

from tests.support.kills import survive


def test_a_fleet_survives_kills_at_random(empty):
    assert len(survive(empty, 10, random.Random(3))) == 10
