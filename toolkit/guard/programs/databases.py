"""Database clients and migration tools: does the call write, and is the server a local one?"""

from __future__ import annotations

import re

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import MARK, UNKNOWN, placeholders
from toolkit.guard.rules import listed

_QUERY_OPTIONS = ("-c", "--command", "-e", "--execute", "-q", "-Q", "--query", "--eval")
_FILE_OPTIONS = ("-f", "--file", "-i", "--queries-file")
_HOST_OPTIONS = ("-h", "--host", "--hostname", "-S", "--server", "--uri", "--url", "-url")
_HOST_VARIABLES = ("PGHOST", "PGSERVICE", "MYSQL_HOST")
# Its groups are the scheme and the host.
_URL = r"(?<![\w+])([\w+]{1,30})://(?:[^@/\s]{0,300}@)?(\[[^\]]{0,50}\]|[^:/?,\s]*)"
# Quoted text and comments.
_NOT_SQL = r"(?s)'[^']*+'?|\"[^\"]*+\"?|--[^\n]*|/\*.*?(?:\*/|$)"
_MONGO_WRITE = (
    r"\.(?:insert|update|delete|remove|drop|create|replace|rename|bulkWrite|save|findOneAnd"
    r"|findAndModify)\w*\s*\(|\$(?:out|merge)\b"
)


def _is_local_host(host: str) -> bool:
    return listed("local-host", host.lower())


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", text.lower()))


def names_live_data(text: str) -> bool:
    """A URL of another host, or a word such as "production"."""
    hosts = [(scheme, host) for scheme, host in re.findall(_URL, text) if MARK not in host]
    if any(not _is_local_host(host) for scheme, host in hosts if listed("database-scheme", scheme)):
        return True
    return any(listed("live-stage", word) for word in _words(text))


def _is_remote(call: ProgramCall) -> bool:
    if call.scope.machine == "remote" or listed("always-remote", call.name):
        return True
    queries = set(call.values(*_QUERY_OPTIONS, *_FILE_OPTIONS))
    arguments = [
        each for each in call.arguments if each not in queries and each[:2] not in _QUERY_OPTIONS
    ]
    hosts = call.values(*_HOST_OPTIONS)
    hosts += [call.scope.variables.get(name, "") for name in _HOST_VARIABLES]
    hosts += re.findall(r"\b(?:host|service)=(\S+)", " ".join(arguments))
    hosts += [each for each in arguments if "://" in each]
    if call.name in ("mongo", "mongosh", "cqlsh"):
        hosts += [each for each in call.operands[:1] if "." in each and not each.endswith(".js")]
    if hosts := [host for host in hosts if host]:
        return not all(map(_is_local_address, hosts))
    variables = placeholders(" ".join(arguments))
    if any(listed("address-variable", name) and not _sounds_local(name) for name in variables):
        return True
    return names_live_data(" ".join([*arguments, call.scope.wrappers]))


def _is_local_address(address: str) -> bool:
    if address == "::1":
        return True
    url = re.search(_URL, address)
    host = url[2] if url else re.split(r"[:,]", address)[0]  # Less the port, or further hosts.
    return _sounds_local(host) if MARK in host else _is_local_host(host)


def _sounds_local(variable: str) -> bool:
    return bool(_words(variable) & {"test", "local"})


def modifies(call: ProgramCall) -> None:
    """Handle a command that always writes, such as `dropdb`."""
    if _is_remote(call):
        call.flag("db-write")


def sql_client(call: ProgramCall) -> None:
    queries = call.values(*_QUERY_OPTIONS)
    if call.name in ("bq", "turso"):
        queries += call.operands[-1:]
    for path in call.values(*_FILE_OPTIONS):
        queries.append((call.stdin or "") if path == "-" else call.content(path, UNKNOWN))
    if any(map(sql_writes, queries or [call.stdin or ""])):
        modifies(call)


def remote_sql(call: ProgramCall) -> None:
    if call.has("--remote") and call.has("--command", "--file"):
        sql_client(call)


def sql_writes(sql: str) -> bool:
    """Anything but a known way to read counts as writing, and so does SQL that is not in view."""
    code = re.sub(_NOT_SQL, " ", sql.lower())
    # A command of psql's own starts with a backslash, and has a line to itself.
    code = re.sub(r"(?m)^(\\\w.*)$", r"\1;", code)
    for statement in re.split(r";|\n(?=\s{0,80}\\)", code):
        words = re.findall(r"\\?[a-z_]+|\0", statement)
        if words and _statement_writes(words[0], set(words)):
            return True
    return False


def _statement_writes(verb: str, words: set[str]) -> bool:
    if verb in ("copy", "\\copy"):
        return "to" not in words
    if verb.startswith("\\"):
        return verb in ("\\i", "\\ir", "\\include", "\\gexec")
    if verb == "with" or (verb == "explain" and "analyze" in words):
        return bool(words & {"insert", "update", "delete", "merge"})
    if verb == "select":
        return bool(words & {"into", "setval", "pg_terminate_backend"})
    return not listed("sql-read", verb) or (verb == "set" and "global" in words)


def mongo_client(call: ProgramCall) -> None:
    script = " ".join(call.values("--eval")) or call.stdin or ""
    from_file = call.has("-f", "--file") or any(each.endswith(".js") for each in call.operands)
    if from_file or script == UNKNOWN or re.search(_MONGO_WRITE, script):
        modifies(call)


def redis_client(call: ProgramCall) -> None:
    lines = [call.operands] if call.operands else map(str.split, (call.stdin or "").splitlines())
    reads = (
        listed("redis-read", words[0].lower()) or listed("redis-read", ":".join(words[:2]).lower())
        for words in lines
        if words
    )
    if call.has("--eval") or not all(reads):
        modifies(call)


def sqlite(call: ProgramCall) -> None:
    if call.operands and not call.has("-readonly", "--readonly"):
        statements = [each for each in call.operands[1:] or [call.stdin or ""] if each[:1] != "."]
        if any(map(sql_writes, statements)):
            call.write(call.operands[0])


def _target(call: ProgramCall) -> str:
    """All that the call says about which database it means."""
    settings = [
        f"host://{value}" if name.endswith("HOST") else value
        for name, value in call.scope.variables.items()
        if listed("address-variable", name) or listed("stage-variable", name)
    ]
    hosts = [f"host://{host}" for host in call.values("--host", "-h") if host]
    hosts += [
        f"host://{host}" for host in re.findall(r"(?i)\b(?:host|server)=([\w.-]+)", call.line)
    ]
    titles = call.values("--name", "-m", "--message")
    arguments = [argument for argument in call.arguments if argument not in titles]
    return " ".join([*settings, *hosts, call.name, *arguments, call.scope.wrappers])


def migrates(call: ProgramCall) -> None:
    if call.scope.machine == "remote" or names_live_data(_target(call)):
        call.flag("db-write", "migrates a remote or production database")


def resets(call: ProgramCall) -> None:
    target = _target(call)
    local = _words(target) & {"test", "testing", "sqlite", "localhost", "local", "file"}
    if names_live_data(target) or not (local or "127.0.0.1" in target):
        call.flag("db-write", "wipes a database that the call does not show to be a local one")
