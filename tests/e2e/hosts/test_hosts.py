"""Several hosts with no shared disk. The files that scripts wait on only pace the test."""

import shutil
import time

import pytest

from actors.runtime.host_settings import localised
from events.settings import Settings
from tests.e2e.hosts.cluster import PASSWORD, Cluster, add_mission
from tests.support.project import wait_for

LANDED = "automata/landed"


def until(path):
    return f"while [ ! -f {path} ]; do sleep 0.05; done"


def outcomes(cluster):
    return [mission.outcome for mission in cluster.state().missions.values()]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_hosts_share_a_queue_and_a_cap_over_tls_and_only_home_lands(tmp_path):
    with Cluster(tmp_path, tls=True) as cluster:
        home, away = cluster.home, cluster.clone("away")
        assert "No fleet is running" in away.automata("join", code=2).stderr
        home.commit({"unpushed": "The owner's latest commit.\n"})
        home.env["AUTOMATA_DAILY_BUDGET_USD"] = "0.3"
        cluster.start("--workers", "2")
        assert "Name the workspace" in away.automata("join", "0123456789ab", code=2).stderr
        assert "AUTOMATA_GIT_REMOTE" in away.automata("join", code=2).stderr
        assert "is running on home" in away.automata("start", code=2).stderr
        assert list(cluster.state().hosts) == ["home"], "a refused start left a runner behind"
        joined = cluster.join(away)

        landed, begun = tmp_path / "landed", tmp_path / "begun"
        add_mission(home, f"{until(begun)}; echo aa > shared", "grep aa shared")
        wait_for(lambda: cluster.events("turn_started"))
        clash = f"touch {begun}; {until(landed)}; echo bb > shared"
        settle = "printf 'aa\\nbb\\n' > shared"
        script = f"if grep '<<<' shared; then {settle}; else {clash}; fi; echo $HOST_NAME > where"
        down = cluster.remote.rename(tmp_path / "down")  # An outage of the remote is waited out.
        add_mission(home, script, "test -f unpushed && grep bb shared")
        time.sleep(0.5)
        assert not cluster.state().missions["M-002"].checks.last
        down.rename(cluster.remote)
        wait_for(lambda: outcomes(cluster)[0])
        landed.touch()
        wait_for(lambda: all(outcomes(cluster)))
        assert outcomes(cluster) == ["passed", "passed"]
        assert home.git("show", f"{LANDED}:shared", f"{LANDED}:where") == "aa\nbb\naway"
        assert {event.actor for event in cluster.events("landing_finished")} == {"checker@home"}
        assert "+away" in home.automata("mission", "diff", "M-002").stdout

        add_mission(home, "touch more", "test -f more")  # Two of the three turns were away.
        assert wait_for(lambda: cluster.events("wait_started"))[0].kind == "daily_cap"
        assert len(cluster.events("turn_started")) == 3

        transcripts = [event.transcript for event in cluster.events("turn_ended")]
        wait_for(lambda: all(any(home.state.glob(f"*/*/blobs/{name}")) for name in transcripts))
        wait_for(lambda: not cluster.redis.exists(cluster.log.key("parcels")))
        wait_for(lambda: len(away.git("worktree", "list").splitlines()) == 1)
        assert away.git("branch", "--format=%(refname:short)") == "main"
        assert home.git("ls-remote", "--heads", "origin").split() == [
            away.git("rev-parse", "main"),
            "refs/heads/main",
        ]
        assert home.git("ls-remote", "origin", "*/M-002/*")
        home.automata("gc", "--days", "0")
        assert not home.git("ls-remote", "origin", "*/M-002/*")

        joined.terminate()
        assert joined.wait() == 0
        assert list(cluster.state().hosts) == ["home"]
        assert not cluster.events("actor_failed")
        assert PASSWORD not in home.automata("log", "--json").stdout


@pytest.mark.slow
def test_a_host_that_is_cut_off_stops_and_its_mission_goes_on_elsewhere_and_back(tmp_path):
    with Cluster(tmp_path) as cluster:
        proxy = cluster.proxy()
        home, first, second = cluster.home, cluster.clone("a", proxy.port), cluster.clone("b")
        cluster.start("--workers", "2")
        cluster.join(first)
        other = cluster.join(second)
        add_mission(home, f"{until(tmp_path / 'end')}; touch aa", "test -f aa")  # Keeps home busy.
        hang = f"touch half-done {tmp_path}/hanging-$HOST_NAME; sleep 600"
        script = f"""
            touch {tmp_path}/turns; echo $HOST_NAME >> {tmp_path}/turns
            case $(grep -c . {tmp_path}/turns) in 2|4) {hang};; esac
            echo $HOST_NAME >> rounds
        """
        name = add_mission(home, script, "cat rounds; test $(grep -c . rounds) = 3")
        wait_for((tmp_path / "hanging-a").exists)

        proxy.whole.clear()
        wait_for(lambda: not first.process("sleep 600"))
        assert not cluster.events("host_lost"), "the agent must stop before the lease moves"
        wait_for((tmp_path / "hanging-b").exists)
        proxy.whole.set()
        wait_for(lambda: "a" in cluster.state().hosts)
        assert cluster.state().missions[name].effect.turn_live, "a late report was believed"

        other.terminate()
        wait_for(lambda: outcomes(cluster)[1])
        assert home.git("show", f"{LANDED}:rounds").split() == ["a", "b", "a"]
        assert home.git("ls-tree", "--name-only", LANDED).split() == ["README", "rounds"]
        leases = [event for event in cluster.events("lease_granted") if event.mission == name]
        assert [(lease.host, lease.epoch) for lease in leases] == [("a", 1), ("b", 2), ("a", 3)]
        sent = [(event.actor, event.epoch) for event in cluster.events("mission_sent")]
        assert sent == [("checker@home", 1), ("checker@home", 2), ("checker@home", 3)]
        assert any(first.state.glob("*/*/worktrees/M-002-old-*/half-done")), "nothing is lost"
        assert not cluster.events("actor_failed")
        home.automata("replay", "--verify")


@pytest.mark.parametrize(
    ("recorded", "own", "at_home", "used"),
    [
        ("/bin/sh", "/mine/claude", True, "/bin/sh"),
        ("/bin/sh", "/mine/claude", False, "/mine/claude"),
        ("/gone/claude", "/mine/claude", True, "/mine/claude"),
        ("/gone/claude --flag", "", False, "claude --flag"),
        ("/bin/sh", "", False, "/bin/sh"),
    ],
)
def test_each_host_finds_its_own_agent(recorded, own, at_home, used):
    local = localised(Settings(agent_cmd=recorded), {"AUTOMATA_AGENT_CMD": own}, at_home=at_home)
    assert local == Settings(agent_cmd=used)
