"""A day's cap turns over at midnight in the workspace's own time zone."""

import random
import shutil
import time
from datetime import datetime
from types import SimpleNamespace

import pytest
from fakeredis import FakeRedis

from actors.runtime.site import Site
from actors.supervisor.actor import Supervisor
from automata.config.settings import parse_setting
from automata.history.audit import audit
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import MissionQueued
from events.settings import Settings
from events.system import SupervisorStarted
from events.turns import Spent
from projections.cost import DAY
from projections.evolve import replayed
from toolkit.errors import SetupError
from toolkit.time_zones import local_zone, offset_in

HOUR = 3600


def at(text):
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


WINTER, SUMMER = at("2027-01-15T12:00"), at("2027-07-15T12:00")


@pytest.fixture
def set_tz():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.fixture
def fleet(tmp_path, set_tz):
    fleet = SimpleNamespace(now=WINTER)
    log = Log(ClientServer(FakeRedis(protocol=2)), tmp_path.name, lambda: fleet.now).open()
    site = Site(tmp_path, tmp_path, "here", log, {})

    def start(tz, **settings):
        set_tz(tz)
        supervisor = Supervisor(site, Settings(**settings), standing=False)
        supervisor.start()
        return supervisor

    fleet.start, fleet.log, fleet.cost = start, log, lambda: replayed(log.events()).cost
    fleet.add = lambda event: log.writer("test").commit([event])
    fleet.add(MissionQueued("M-001", "A goal", Settings()))
    return fleet


def test_a_restart_under_another_tz_keeps_the_zone_and_the_spent_day(fleet):
    fleet.start("America/Los_Angeles")
    fleet.add(Spent("M-001", 6.0, "planner"))
    fleet.start("Pacific/Kiritimati")
    cost = fleet.cost()
    assert (cost.zone, cost.today_usd(fleet.now)) == ("America/Los_Angeles", 6.0)
    assert cost.midnight(fleet.now) == at("2027-01-16T08:00")


def test_summer_time_counts_without_a_restart_and_the_log_still_verifies(fleet):
    supervisor = fleet.start("Europe/Berlin")
    assert fleet.cost().midnight(fleet.now) == at("2027-01-15T23:00")
    fleet.now = SUMMER
    supervisor.view.sync()
    supervisor.step()
    assert fleet.cost().midnight(fleet.now) == at("2027-07-15T22:00")
    assert audit(fleet.log.events(), fleet.log.head()).difference is None


def test_an_older_log_keeps_its_offsets_and_its_spent_day_when_a_zone_is_first_named(fleet):
    fleet.add(SupervisorStarted("here", False, Settings(), -8 * HOUR))
    fleet.add(Spent("M-001", 6.0, "planner"))
    fleet.add(SupervisorStarted("here", False, Settings(), 14 * HOUR))
    assert fleet.cost().today_usd(fleet.now) == 0
    fleet.add(Spent("M-001", 5.0, "planner"))
    fleet.start("UTC")
    assert fleet.cost().today_usd(fleet.now) == 5.0


@pytest.mark.parametrize("seed", range(20))
def test_no_moves_end_a_spent_day_before_its_own_midnight(fleet, seed):
    chance, zones = random.Random(seed), ["Etc/GMT+12", "UTC", "Asia/Kolkata", "Etc/GMT-14"]
    fleet.now += chance.randrange(DAY)
    fleet.start("UTC", time_zone=chance.choice(zones))
    fleet.add(Spent("M-001", 6.0, "planner"))
    end = fleet.cost().midnight(fleet.now)
    for fleet.now in sorted(chance.uniform(fleet.now, end) for _ in range(3)):
        fleet.start("UTC", time_zone=(zone := chance.choice(zones)))
        assert fleet.cost().today_usd(fleet.now) == 6.0
    cost = fleet.cost()
    midnight = cost.midnight(fleet.now)
    assert midnight >= end
    assert (cost.today_usd(midnight - 1), cost.today_usd(midnight)) == (6.0, 0)
    assert (cost.midnight(midnight + DAY) + offset_in(zone, WINTER)) % DAY == 0


@pytest.mark.parametrize(
    ("tz", "hours"),
    [
        (":Europe/Berlin", (1, 2)),
        ("/usr/share/zoneinfo/Europe/Berlin", (1, 2)),
        ("a copy", (1, 2)),
        ("CET-1CEST,M3.5.0,M10.5.0/3", (1, 2)),
        ("KST-9", (9, 9)),
        ("", (0, 0)),
        ("No/Such_Place", (0, 0)),
    ],
)
def test_every_form_of_tz_gives_a_zone_that_knows_its_summer(set_tz, tmp_path, tz, hours):
    if tz == "a copy":
        tz = str(shutil.copy("/usr/share/zoneinfo/Europe/Berlin", tmp_path / "localtime"))
    set_tz(tz)
    zone = local_zone(WINTER)
    assert (offset_in(zone, WINTER) / HOUR, offset_in(zone, SUMMER) / HOUR) == hours


@pytest.mark.parametrize("zone", ["Berlin", "Europe", "../etc/passwd", "+02:00", "AAA99"])
def test_a_setting_that_names_no_zone_is_refused(zone):
    with pytest.raises(SetupError, match="must be a time zone"):
        parse_setting("time_zone", zone, "AUTOMATA_TIME_ZONE")
