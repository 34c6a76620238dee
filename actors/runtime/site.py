"""One workspace on one host: where its things are."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from actors.runtime.blob_exchange import BlobExchange
from actors.runtime.views.view import View
from events.log.stream import Log
from projections.mission import Mission
from projections.state import State
from toolkit.errors import SetupError
from toolkit.files import write_whole
from toolkit.secrets.environment import without_secrets
from toolkit.secrets.forge_logins import logged_out
from toolkit.secrets.mask import Mask
from toolkit.secrets.redaction import REDACTED


@dataclass(frozen=True)
class Site:
    root: Path
    state_dir: Path
    host: str
    log: Log
    environment: Mapping[str, str]
    protected: tuple[Path, ...] = ()  # Automata's own state and configuration.
    remote: str = ""  # The git remote that the hosts share, if there are several.
    masker: Callable[["Site", Mission], Mask] = lambda _site, _mission: Mask()

    def mask(self, mission: Mission) -> Mask:
        """The mask for the secrets that the mission's commands could come upon now."""
        return self.masker(self, mission)

    def scrub_for(self, mission: Mission) -> Callable[[str], str]:
        """A function that masks and redacts output for a model, the log or an export."""
        mask = self.mask(mission)
        return lambda text: self.log.scrub(mask.hide(text))

    def view(self) -> View:
        return View(self.log, self.state_dir / "snapshots")

    def is_home(self, state: State) -> bool:
        """Whether this is the supervisor's host, which alone lands."""
        return not state.supervisor or state.supervisor.host == self.host

    def tree(self, mission: Mission) -> Path:
        return self.root if mission.kind == "run" else self.state_dir / "worktrees" / mission.id

    @property
    def refs(self) -> str:
        return f"refs/automata/{self.log.workspace}/"

    def ref(self, mission: str, name: str) -> str:
        return f"{self.refs}{mission}/{name}"

    def environment_for(self, mission: Mission) -> dict[str, str]:
        """The user's own, less Automata's secrets: for agents and test commands."""
        inherited = without_secrets(self.environment)
        if mission.settings.deliver == "pr":
            inherited = without_secrets(logged_out(self.environment))
        return inherited | {
            "AUTOMATA_MISSION": mission.id,
            "AUTOMATA_SLOT": str(mission.lease.slot or 0),
        }

    def blob(self, name: str) -> Path:
        return self.state_dir / "blobs" / name

    def store(self, data: bytes) -> str:
        """Keep something too large for the log, and return the name that an event can carry."""
        name = blob_name(data)
        if self.blob(name).exists():
            self.blob(name).touch()  # `gc` spares what is recent, since its event may be to come.
        else:
            write_whole(self.blob(name), data)
        if self.remote:
            BlobExchange(self.log).put(name, data)
        return name

    def conceal(self, text: str) -> None:
        """Keep on this host the real text of a command whose password the log redacts."""
        if REDACTED in (logged := self.log.scrub(text)):
            write_whole(self._vault(logged), os.fsencode(text))

    def reveal(self, logged: str) -> str:
        kept = self._vault(logged)
        return os.fsdecode(kept.read_bytes()) if kept.exists() else logged

    def whole(self, command: str) -> str:
        """The command as it was typed. Raises on a host that lacks its secret."""
        if not self.can_reveal(command):
            raise SetupError(
                f"A secret in `{command}` stayed on the machine where it was typed. "
                "Put it in an environment variable on each host, and give the command again."
            )
        return self.reveal(command)

    def can_reveal(self, logged: str) -> bool:
        return REDACTED not in logged or self._vault(logged).exists()

    def _vault(self, logged: str) -> Path:
        return self.state_dir / "vault" / hashlib.sha256(logged.encode()).hexdigest()[:32]


def blob_name(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
