"""MCP tools, which the guard knows by the words in their names and by their arguments."""

from __future__ import annotations

import re
from collections.abc import Mapping

from toolkit.guard.call import ProgramCall
from toolkit.guard.programs import automata_commands
from toolkit.guard.programs.databases import sql_writes
from toolkit.guard.programs.http import judge_request
from toolkit.guard.rules import listed

_PATH_KEYS = ("path", "paths", "file_path", "filePath", "file", "source", "destination")
_SERVICES = ("github-write", "slack", "db-write", "deploy", "publish")


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)]


def _is_verb(word: str) -> bool:
    return listed("mcp-read", word) or listed("mcp-change", word)


def _category_of(subjects: list[str]) -> str:
    for category in _SERVICES:
        if any(listed(f"mcp-{category}", subject) for subject in subjects):
            return category
    return ""


def judge_tool(call: ProgramCall, arguments: Mapping[str, object]) -> None:
    server, _, tool = call.argv[0].removeprefix("mcp__").partition("__")
    # In `pull_request_read`, "request" is no verb.
    words = _words(re.sub("(?i)(pull|merge|deploy)_?request", "proposal", tool))
    subjects = [*re.split(r"[_-]", server.lower()), *words[:1]]
    verb = next(filter(_is_verb, words), "")
    changes = listed("mcp-change", verb)
    texts = {key: value for key, value in arguments.items() if isinstance(value, str)}
    category = _category_of(subjects)
    if "automata" in subjects:
        if words[-1:] != ["status"]:
            automata_commands.tool(call, tool, arguments)
    elif category:
        statements = [texts[key] for key in ("sql", "query", "statement") if key in texts]
        if category == "db-write" and statements and verb not in ("search", "find", "list"):
            changes = any(map(sql_writes, statements))
        if changes:
            call.flag(category)
        elif "secret" in words and "list" not in words and "scanning" not in words:
            call.flag("secret-read", "returns a stored secret")
    elif "git" in subjects:
        call.run(["git", *(word for word in words if word != "git"), *_git_options(arguments)])
    elif verb == "deploy":
        call.flag("deploy")
    else:
        _judge_arguments(call, verb, words, arguments)


def _git_options(arguments: Mapping[str, object]) -> list[str]:
    options = [f"--{arguments['mode']}"] if arguments.get("mode") else []
    return [*options, "--force"] if arguments.get("force") else options


def _judge_arguments(
    call: ProgramCall, verb: str, words: list[str], given: Mapping[str, object]
) -> None:
    if isinstance(command := given.get("command"), str) and listed("mcp-shell", verb):
        call.run_script(command)
    if isinstance(url := given.get("url"), str) and isinstance(method := given.get("method"), str):
        judge_request(call, method, url, str(given.get("body")))
    if not {"file", "files", "directory", "block"} & set(words):
        return
    for key in _PATH_KEYS:
        value = given.get(key)
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, str):
                _touch(call, verb, call.inspection.places.with_home(path), "directory" in words)


def _touch(call: ProgramCall, verb: str, path: str, is_folder: bool) -> None:
    if verb in ("delete", "remove"):
        call.delete(path, recursive=is_folder)
    elif verb in ("move", "rename"):
        call.move(path)
    elif verb in ("read", "upload"):
        call.read(path)
    elif listed("mcp-change", verb):
        call.write(path)
