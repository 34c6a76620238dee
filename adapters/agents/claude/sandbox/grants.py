"""Reading a failed command's output for the grant that the sandbox lacked."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from adapters.agents.claude.sandbox.ports import LOOPBACK, listening_ports
from toolkit.guard.policy import POLICY_FILE
from toolkit.sandbox.home import CREDENTIALS
from toolkit.shell.splitter import split_commands

CHARACTERS_READ_AT_EACH_END = 10_000


class _Lack(NamedTuple):
    """What the sandbox did, and the entry under [sandbox] that would stop it."""

    cause: str
    key: str
    value: str | int


def missing_grant(command: str, output: str) -> str | None:
    """For a command that failed inside the sandbox: the grant that it lacked, if it lacked one."""
    command, output = _ends(command), _ends(output)
    lack = _lacking_network(command, output) or _lacking_way_out(command, output)
    if not (lack := lack or _lacking_file(output)):
        return None
    line = f"{lack.key} = {json.dumps([lack.value], ensure_ascii=False)}"  # Also valid as TOML.
    return f"The sandbox {lack.cause}. The owner can add `{line}` under [sandbox] in {POLICY_FILE}."


def _ends(text: str) -> str:
    kept = CHARACTERS_READ_AT_EACH_END
    return text if len(text) <= 2 * kept else f"{text[:kept]}\n{text[-kept:]}"


def _lacking_network(command: str, output: str) -> _Lack | None:
    if found := re.search(r"deny network-outbound (\S{1,255}):(\d{1,5})", output):
        host, port = found.groups()
        if host in LOOPBACK:
            return _closed_port(int(port))
        return _Lack(f"blocked a connection to {host}", "domains", host)
    if re.search(r"(?i)refused|couldn't connect|can't connect|could not connect|call fail", output):
        pattern = r"(?:(?:localhost|127\.0\.0\.1|::1)\D{1,30}?|\bport[ =])(\d{2,5})\b"
        named = set(map(int, re.findall(pattern, f"{output}\n{command}")))
        if closed := named & listening_ports():
            return _closed_port(min(closed))
    if "docker.sock" in output and re.search(r"(?i)cannot connect|permission denied", output):
        return _Lack("hides Docker's socket", "sockets", "/var/run/docker.sock")
    return None


def _closed_port(port: int) -> _Lack:
    return _Lack(f"closes port {port} of this machine", "ports", port)


def _lacking_way_out(command: str, output: str) -> _Lack | None:
    """What no grant opens, so that the last program of the command must run outside."""
    if re.search(r"EAI_AGAIN|failure in name resolution|Network is unreachable", output):
        cause = "lets out only programs that use HTTPS_PROXY"
    elif "could not lock config file" in output:
        cause = "keeps git's configuration read-only"
    else:
        return None
    words = _last_pipeline(command).split()
    # With no program to name, the pattern would let every command out.
    return _Lack(cause, "unsandboxed", " ".join([*words[:2], "*"])) if words else None


def _last_pipeline(script: str) -> str:
    """The first command of the script's last pipeline, as it is written."""
    first, starts_pipeline = "", True
    for command in split_commands(script):
        if command.words:
            first = command.source if starts_pipeline else first
            starts_pipeline = False
        starts_pipeline |= command.separator in ("&&", ";", "\n")
    return first


def _lacking_file(output: str) -> _Lack | None:
    for line in output.splitlines():
        paths = re.findall(r"(?<![\w.])/[^\s:'\"‘’`,()]+", line)
        if paths and re.search(r"(?i)read-only file system|\) deny\(\d\) file-write", line):
            path = Path(paths[-1])
            if not any(name in str(path) for name in ("/.automata", "/.claude")):
                folder = path if path.parent == Path("/") else path.parent
                return _Lack(f"keeps {path} read-only", "write", str(folder))
        elif re.search(r"(?i)no such file|permission denied|not permitted|ENOENT|EACCES", line):
            for hidden in filter(_is_hidden, paths):
                return _Lack(f"hides {hidden}", "read", hidden)
    if re.search(r"\bE401\b|ENEEDAUTH", output):
        return _Lack("hides the login in ~/.npmrc", "read", "~/.npmrc")
    return None


def _is_hidden(path: str) -> bool:
    is_secret = any(f"/{entry}/" in f"{path}/" for entry in CREDENTIALS)
    return is_secret and os.path.exists(path)  # noqa: PTH110 - It must not raise.
