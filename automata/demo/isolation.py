"""Running the real Claude Code CLI so that it can reach nothing but a scripted model."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from automata.demo.model import ScriptedModel
from automata.demo.rules import Json
from toolkit.sandbox.tools import with_tools

SHUTDOWN_POLL_SECONDS = 0.02


def bundled_claude() -> Path | None:
    """The binary in the `claude-agent-sdk` wheel, found without the slow import."""
    spec = find_spec("claude_agent_sdk")
    return Path(spec.origin).parent / "_bundled" / "claude" if spec and spec.origin else None


def isolated_environment(home: Path, model_url: str) -> dict[str, str]:
    """Built from nothing, so that no key, login, proxy or setting of the user's comes along."""
    libraries = os.environ.get("LD_LIBRARY_PATH")  # Some Pythons do not start without it.
    return {
        **({"LD_LIBRARY_PATH": libraries} if libraries else {}),
        "HOME": str(home),
        "PATH": with_tools(os.environ.get("PATH", os.defpath)),
        "LANG": "C.UTF-8",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": model_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


@contextmanager
def scripted_model(rules: list[Json], log: Path | None = None) -> Iterator[ScriptedModel]:
    with ScriptedModel(rules, log) as model:
        threading.Thread(
            target=model.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True
        ).start()
        try:
            yield model
        finally:
            model.shutdown()
