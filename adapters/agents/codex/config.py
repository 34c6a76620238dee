"""What Codex is told for one process, over the user's own configuration."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from adapters.agents.protocol import Launch
from toolkit.sandbox.probe import PROBE_SECONDS_MAX
from toolkit.secrets.environment import without_secrets

ALWAYS = {
    "approval_policy": "never",
    # A subagent's tokens are in no total that we see.
    "agents.enabled": False,
    "features.multi_agent": False,
    "features.multi_agent_v2": False,
    # No hook sees what is typed into a terminal.
    "features.unified_exec_tty": False,
    # These would go on working after the turn, or outside the process that we can end.
    "features.goals": False,
    "features.daemon_auto_start": False,
}
# Nothing in the tree under review may instruct its reviewer.
READ_ONLY = {"project_doc_max_bytes": 0, "web_search": "disabled"}


def overrides(values: Mapping[str, object]) -> list[str]:
    return [word for key, value in values.items() for word in ("-c", f"{key}={toml(value)}")]


def toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def session_flags(launch: Launch, private: Path) -> list[str]:
    """The flags that configure one Codex process.

    `private` holds the hooks' socket, which a sandboxed command must not reach.
    """
    values: dict[str, object] = {**ALWAYS, **(READ_ONLY if launch.schema else {})}
    if launch.sandbox:
        values |= _permissions(launch, launch.sandbox, private)
    else:
        values["sandbox_mode"] = "danger-full-access"
    flags = overrides(values) + (["--model", launch.model] if launch.model else [])
    if launch.schema:
        (private / "answer.json").write_text(json.dumps(strict(launch.schema)))
        flags += ["--output-schema", str(private / "answer.json")]
    return flags


def _permissions(launch: Launch, sandbox: Mapping[str, Any], private: Path) -> dict[str, object]:
    """The same grants as Claude Code's sandbox gets. The most specific path decides."""
    files, working = sandbox["filesystem"], not launch.schema
    writable = files["allowWrite"] if working else []
    # It would keep git's folder read-only. Only what can make git run a program stays so.
    folders = [path for name in writable for path in (Path(name), Path(name, ".git"))]
    git = [folder for folder in folders if os.path.isfile(folder / "HEAD")]  # noqa: PTH113
    frozen = [*files["denyWrite"], *(str(each / n) for each in git for n in ("hooks", "config"))]
    layers = (
        ("read", files["allowRead"]),
        ("write", [*writable, *map(str, git)]),
        ("read", frozen),
        ("deny", [*files["denyRead"], str(private)]),
    )
    access = {path: kind for kind, paths in layers for path in paths if Path(path).exists()}
    # It has no list of hosts, so a policy that names some closes the network.
    online = working and sandbox["network"]["allowedDomains"] == ["*"]
    return _profile(access, online=online)


def _profile(access: Mapping[str, str], *, online: bool) -> dict[str, object]:
    profile = {"filesystem": {":root": "read", **access}, "network": {"enabled": online}}
    return {"default_permissions": "automata", "permissions.automata": profile}


def strict(schema: Any) -> Any:
    """OpenAI takes only objects whose every property is required, and no defaults."""
    if isinstance(schema, list):
        return [strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result = {key: strict(value) for key, value in schema.items() if key != "default"}
    if "properties" in schema:
        properties = {name: strict(value) for name, value in schema["properties"].items()}
        result |= {"properties": properties, "required": [*properties]}
        result["additionalProperties"] = False
    return result


@cache
def why_no_sandbox(command: Sequence[str]) -> str | None:
    """Why Codex's sandbox does not work here, if it does not.

    It is tried, because containers often forbid it.
    """
    argv = [*command, "sandbox", *overrides(_profile({}, online=False)), "--", "true"]
    bare = without_secrets(os.environ)
    try:
        tried = subprocess.run(
            argv, env=bare, input=b"", capture_output=True, timeout=PROBE_SECONDS_MAX
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Codex's sandbox does not run here ({error})"
    said = " ".join(tried.stderr.decode(errors="replace").split())[-300:]
    return f"Codex's sandbox does not work here ({said})" if tried.returncode else None
