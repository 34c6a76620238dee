"""An outside server either does all that Automata needs, or is refused before any work."""

import subprocess
from contextlib import ExitStack, suppress

import pytest
from redis import Redis, RedisError

from automata.server.abilities import ACL, OWN, QUEUE
from automata.server.binary import server_binary
from automata.server.outside import connect_outside
from events.log.errors import LogLostError
from events.log.high_water import HighWater
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import FleetResumed
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import always, bash
from toolkit.errors import SetupError


@pytest.fixture
def serve(tmp_path_factory):
    """Starts a server. Returns a client with all rights, and the URL of the user "app"."""

    def start(rights=ACL, options=""):
        folder = tmp_path_factory.mktemp("s")
        own = f"--port 0 --unixsocket s --appendonly yes --user app on >pw {rights} {options}"
        argv = [server_binary(), *own.split()]
        server = stack.enter_context(subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL))
        stack.callback(server.kill)
        admin = Redis(unix_socket_path=str(folder / "s"), protocol=2)

        def answers():
            with suppress(RedisError):
                return admin.ping()

        wait_for(answers, 20)
        return admin, f"unix://app:pw@{folder}/s"

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize(
    ("rights", "options", "refused_for"),
    [
        (ACL, "--cluster-enabled yes --cluster-port 0", "cluster mode"),
        (ACL, "--replicaof 127.0.0.1 0", "a replica"),
        ("~automata:* +@all", "", "denies RPUSH"),
        ("~automata:* ~rq:queue* +@all", "", "denies SET"),
        ("%R~* +@all", "", "denies XADD"),
        ("~* +@all -@dangerous", "", "denies INFO"),
        ("~* +@all -@scripting", "", "denies EVAL"),
        ("~* +@all -multi", "", "denies MULTI"),
        ("~* +@all -@blocking", "", "denies XREAD, BLMOVE"),
        (ACL, "--rename-command SCRIPT other", "does not carry out SCRIPT"),
    ],
)
def test_a_server_that_cannot_do_the_work_is_refused_untouched(serve, rights, options, refused_for):
    admin, url = serve(rights, options)
    with pytest.raises(SetupError, match=refused_for):
        connect_outside(url, "w")
    assert admin.dbsize() == 0


def test_a_server_whose_memory_is_full_can_still_be_read(serve):
    admin, url = serve()
    admin.config_set("maxmemory", 1)
    assert Log(ClientServer(connect_outside(url, "w")), "w").head() == 0


@pytest.mark.slow
def test_the_commands_that_are_tried_are_all_that_a_fleet_needs(project, serve):
    split = (text.split() for text in (*OWN, *QUEUE))
    names = {"|".join(words[: 1 + (words[0] in ("CLIENT", "SCRIPT"))]) for words in split}
    allowed = " ".join(f"+{name}" for name in (*names, "info", "multi", "exec"))
    admin, url = serve(f"~automata:* ~rq:* {allowed}", "--rename-command CONFIG other")
    project.env["AUTOMATA_REDIS_URL"] = url
    project.model(always(bash(FIX)))
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    project.automata("start", "--drain")
    project.automata("export", "../log.jsonl")
    admin.flushall()
    assert "is empty" in project.automata("status", code=2).stderr
    project.automata("import", "../log.jsonl")
    assert project.missions()["M-001"]["outcome"] == "passed"
    assert {entry["object"] for entry in admin.acl_log()} <= {"client|setinfo"}

    (stream,) = admin.keys("*:log")
    admin.xdel(stream, "0-9")
    project.automata("status", code=2)
    assert "after a gap" in project.automata("recover").stdout
    assert [event["type"] for event in project.events()[8:]] == ["history_lost"]


def test_nothing_is_appended_to_a_log_that_is_emptied_while_in_use(serve, tmp_path):
    admin, url = serve()
    mark = HighWater(tmp_path / "mark", outside=True)
    log = Log(ClientServer(connect_outside(url, "w")), "w", high_water=mark).open()
    writer = log.writer("cli")
    writer.commit([FleetResumed()])
    admin.flushall()
    with pytest.raises(LogLostError, match="is empty, but it had reached event 2"):
        writer.commit([FleetResumed()])
    assert log.head() == 0
