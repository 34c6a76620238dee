"""A Codex conversation: one `codex exec` for each turn, every later one resuming the first."""

import json
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

from adapters.agents.codex import relay
from adapters.agents.codex.config import session_flags
from adapters.agents.codex.git_logins import can_hide_logins, files_to_mask, hiding
from adapters.agents.codex.hooks import HookServer, hook_flags
from adapters.agents.codex.rollout import Rollout
from adapters.agents.codex.turn import CodexTurn
from adapters.agents.one_shot import one_shot
from adapters.agents.protocol import ForgottenError, Gate, Launch, Payer, TurnResult
from events.causes.caveats import Caveat, GitLoginReadable
from toolkit.files import write_whole
from toolkit.processes.children import Children


class CodexSession:
    """Codex names a conversation only after our id is in the log, so a note links the two."""

    caveats: tuple[Caveat, ...] = ()
    payer: Payer | None = None

    def __init__(self, launch: Launch, children: Children) -> None:
        self.id = launch.resume or str(uuid.uuid4())
        self._launch, self._children = launch, children
        self._note = launch.notes / f"codex-{self.id}.json"
        self._thread, self._rollout = "", Rollout()
        if self._note.exists():
            self._thread, path = json.loads(self._note.read_bytes())
            self._rollout.path = Path(path)
        if launch.resume and not self.alive:
            raise ForgottenError
        self._hooks = hook_flags(launch.command, launch.cwd, launch.environment)
        self._masked = files_to_mask(launch)
        if self._masked and not can_hide_logins(launch):
            self.caveats, self._masked = (GitLoginReadable(tuple(map(str, self._masked))),), []

    @property
    def alive(self) -> bool:
        return bool(self._rollout.path and self._rollout.path.is_file())

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> TurnResult:
        launch = self._launch
        self._rollout.skip_to_end()
        # Not in TMPDIR, which can be longer than a socket's path may be.
        with tempfile.TemporaryDirectory(prefix="automata-", dir="/tmp") as scratch:
            private = Path(scratch).resolve()
            argv = [*hiding(self._masked, private), *launch.command, "exec", *launch.arguments]
            argv += ["--json", "--skip-git-repo-check"]
            argv += [*self._hooks, *session_flags(launch, private)]
            argv += ["resume", self._thread, "-"] if self._thread else ["-"]
            address = {relay.ADDRESS: str(private / "hooks")}
            with (
                closing(HookServer(private / "hooks")) as hooks,
                one_shot(self._children, launch, argv, address, prompt) as lines,
            ):
                turn = CodexTurn(launch, gate, self._rollout, self._begun)
                return turn.run(lines, hooks, timeout, idle_timeout)

    def _begun(self, thread: str, path: str) -> None:
        self._thread, self._rollout.path = thread, Path(path)
        if self._launch.role == "worker":
            write_whole(self._note, json.dumps([thread, path]).encode())

    def close(self) -> None:
        """Nothing runs between turns."""
