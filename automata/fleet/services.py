"""The fleet as a launchd agent or a systemd user unit."""

import getpass
import os
import plistlib
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from automata.registry import home
from toolkit.errors import SetupError
from toolkit.secrets.environment import SECRET_NAMES
from toolkit.user_folders import config_folder

# A service gets none of the shell's variables, so what agents and checks need is written down.
NAMES = (
    *SECRET_NAMES,
    *("LANG", "SHELL", "TZ", "TZDIR"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
)
PREFIXES = ("AUTOMATA_", "ANTHROPIC_", "CLAUDE_", "OPENAI_", "CODEX_", "DISABLE_", "LC_")
# Always passed on: a provider can be chosen in any of the agent's settings, or by an administrator.
CLOUD_PREFIXES = (
    *("AWS_", "AZURE_", "IDENTITY_ENDPOINT", "IDENTITY_HEADER", "MSI_"),
    *("GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "GCE_", "VERTEX_"),
)
OF_ONE_SESSION = ("CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT")
RESTART_SECONDS, STOP_SECONDS = 10, 15


def service_environment(given: Mapping[str, str], more: Collection[str] = ()) -> dict[str, str]:
    prefixes = (*PREFIXES, *CLOUD_PREFIXES)
    if missing := [name for name in more if name not in given]:
        raise SetupError(f"--env {missing[0]}: this shell has no such variable. Export it first.")
    kept = {
        name: value
        for name, value in given.items()
        if name in (*NAMES, *more) or (name.startswith(prefixes) and name not in OF_ONE_SESSION)
    }
    folders = given.get("PATH", os.defpath).split(os.pathsep)
    user = getpass.getuser()  # The keychain finds the login by USER and HOME.
    return kept | {
        "PATH": os.pathsep.join(dict.fromkeys(f for f in folders if Path(f).is_absolute())),
        "HOME": str(Path.home()),
        "USER": user,
        "LOGNAME": user,
        "AUTOMATA_HOME": str(home()),
    }


@dataclass(frozen=True)
class Service:
    """One workspace's fleet. Each manager's subclass says where its `definition` goes (`path` and
    `links`), which commands are for `starting` and `stopping` it, and where its `output` is.
    """

    root: Path
    state_dir: Path

    def command(self, flags: Iterable[str]) -> list[str]:
        return [sys.executable, "-P", "-m", "automata", "start", "--cwd", str(self.root), *flags]


class Launchd(Service):
    """The service as a launchd agent, for macOS."""

    @property
    def name(self) -> str:
        return f"automata.{self.state_dir.name}"

    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    @property
    def links(self) -> list[Path]:
        return []

    @property
    def output(self) -> str:
        return str(self.state_dir / "service.log")

    @property
    def starting(self) -> list[list[str]]:
        return [["launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path)]]

    @property
    def stopping(self) -> list[list[str]]:
        return [["launchctl", "bootout", f"gui/{os.getuid()}/{self.name}"]]

    def definition(self, flags: Iterable[str], environment: Mapping[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": self.command(flags),
                "WorkingDirectory": str(self.root),
                "EnvironmentVariables": dict(environment),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},  # So that `automata stop` holds.
                "ThrottleInterval": RESTART_SECONDS,
                "ExitTimeOut": STOP_SECONDS,
                "StandardOutPath": self.output,
                "StandardErrorPath": self.output,
            }
        )


class Systemd(Service):
    """The service as a systemd user unit, for Linux."""

    @property
    def name(self) -> str:
        return f"automata-{self.state_dir.name}.service"

    @property
    def path(self) -> Path:
        config = config_folder(Path.home(), os.environ)
        return config / "systemd" / "user" / self.name

    @property
    def links(self) -> list[Path]:
        """What `systemctl enable` makes, which needs no running systemd this way."""
        return [self.path.parent / "default.target.wants" / self.name]

    @property
    def output(self) -> str:
        return f"`journalctl --user -u {self.name}`"

    @property
    def starting(self) -> list[list[str]]:
        return [
            ["systemctl", "--user", "daemon-reload"],
            ["systemctl", "--user", "start", self.name],
        ]

    @property
    def stopping(self) -> list[list[str]]:
        return [["systemctl", "--user", "stop", self.name]]

    def definition(self, flags: Iterable[str], environment: Mapping[str, str]) -> bytes:
        folder = str(self.root).replace("%", "%%")
        if not folder.isprintable() or folder.endswith(("\\", " ")):
            raise SetupError(f"systemd cannot name the folder {str(self.root)!r}. Rename it.")
        words = (_quoted(word).replace("$", "$$") for word in self.command(flags))
        lines = [
            "[Unit]",
            f"Description=Automata in {folder}",
            "StartLimitIntervalSec=0",
            "\n[Service]",
            f"ExecStart={' '.join(words)}",
            f"WorkingDirectory={folder}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "KillMode=mixed",  # The actors are stopped in order, by their parent.
            f"TimeoutStopSec={STOP_SECONDS}",
            "\n[Install]",
            "WantedBy=default.target\n",
        ]
        return "\n".join(lines).encode()


def _quoted(word: str) -> str:
    """A word quoted for systemd.syntax(7), with no % taken for a specifier."""
    escapes = {code: f"\\x{code:02x}" for code in range(32)}
    escapes |= {ord("\\"): "\\\\", ord('"'): '\\"', ord("%"): "%%"}
    return f'"{word.translate(escapes)}"'


MANAGERS: dict[str, type[Launchd | Systemd]] = {"launchd": Launchd, "systemd": Systemd}
