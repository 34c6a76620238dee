"""Hosts as separate folders and homes, around one server on loopback and one bare repository."""

import contextlib
import select
import shlex
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

from redis import Redis, RedisError

from automata.server.binary import server_binary
from events.log.servers.client import ClientServer
from events.log.stream import Log
from projections.evolve import replayed
from tests.support.project import BARE, Project, wait_for

PASSWORD = "correct-horse-battery"
STAND_IN = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("stand_in.py"))])


def use_stand_in(project, scripts):
    scripts.mkdir(exist_ok=True)
    project.env |= {
        "AUTOMATA_AGENT_CMD": STAND_IN,
        "AUTOMATA_BILLING": "api",
        "STAND_IN_SCRIPTS": str(scripts),
    }


def add_mission(project, script, test, *flags):
    """Queue a mission whose every turn runs the script."""
    asked = ("mission", "add", "--goal", test, "--test", test, *BARE, *flags)
    scripts = Path(project.env["STAND_IN_SCRIPTS"])
    name = f"M-{len(list(scripts.iterdir())) + 1:03}"
    (scripts / name).write_text(script)
    assert project.automata(*asked).stdout.strip() == name
    return name


class Proxy(socketserver.ThreadingTCPServer):
    """While cut it passes nothing and closes nothing, as a broken network does."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.port, self.whole = port, self.server_address[1], threading.Event()
        self.whole.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, near, _):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.target)) as far,
        ):
            while True:
                for source in select.select([near, far], [], [])[0]:
                    data = source.recv(1 << 16)
                    self.whole.wait()  # What was under way arrives late.
                    if not data:
                        return
                    (far if source is near else near).sendall(data)


class Cluster(contextlib.ExitStack):
    def __init__(self, scratch, *, tls=False):
        super().__init__()
        self.scratch, self.tls, self.remote = scratch, tls, scratch / "remote.git"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._start_server()
        self.home = self._host("home", self.port)
        self.home.commit({"README": "A project.\n"})
        self.home.git("clone", "--quiet", "--bare", ".", str(self.remote))
        self.home.git("remote", "add", "origin", str(self.remote))
        self.home.env["AUTOMATA_GIT_REMOTE"] = "origin"

    def url(self, port):
        if self.tls:
            trust = f"ssl_ca_certs={self.scratch / 'cert.pem'}"
            return f"rediss://:{PASSWORD}@127.0.0.1:{port}/0?{trust}"
        return f"redis://:{PASSWORD}@127.0.0.1:{port}/0"

    def clone(self, name, port=None):
        host = self._host(name, port or self.port)
        host.git("clone", "--quiet", str(self.remote), ".")
        return host

    def join(self, host):
        process = host.spawn("join", "--remote", "origin")
        wait_for(lambda: host.name in self.state().hosts or process.poll() is not None)
        assert process.poll() is None, process.log.read_text()
        return process

    def start(self, *flags):
        process = self.home.spawn("start", *flags)
        wait_for(lambda: self.redis.keys("*:beat:runner@home") and self.state().supervisor)
        return process

    def proxy(self):
        proxy = self.enter_context(Proxy(self.port))
        self.callback(proxy.shutdown)
        self.callback(proxy.whole.set)
        return proxy

    @property
    def log(self):
        return Log(ClientServer(self.redis), self.home.read(".git/automata-id").strip())

    def state(self):
        return replayed(self.log.events())

    def events(self, kind):
        return [event for event in self.log.events() if event.type == kind]

    def _host(self, name, port):
        host = Project(self.scratch / name)
        self.callback(host.close)
        host.name, host.state = name, Path(host.env["AUTOMATA_HOME"])
        host.state.mkdir()
        (host.state / "host").write_text(name)
        host.env |= {"AUTOMATA_REDIS_URL": self.url(port), "HOST_NAME": name}
        use_stand_in(host, self.scratch / "scripts")
        return host

    def _start_server(self):
        options = f"--bind 127.0.0.1 --requirepass {PASSWORD} --appendonly yes --appendfsync always"
        listen = f"--port {self.port}"
        if self.tls:
            certify = (
                "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem "
                "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
            )
            subprocess.run(certify.split(), cwd=self.scratch, check=True, capture_output=True)
            listen = (
                f"--port 0 --tls-port {self.port} --tls-cert-file cert.pem --tls-key-file key.pem "
                "--tls-auth-clients no"
            )
        argv = [server_binary(), *options.split(), *listen.split()]
        self.server = subprocess.Popen(argv, cwd=self.scratch, stdout=subprocess.DEVNULL)
        self.callback(self.server.wait)
        self.callback(self.server.kill)
        self.redis = self.enter_context(Redis.from_url(self.url(self.port), protocol=2))
        wait_for(lambda: self.server.poll() is not None or self._answers())

    def _answers(self):
        with contextlib.suppress(RedisError):
            return self.redis.ping()
        return False
