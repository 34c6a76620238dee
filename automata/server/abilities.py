"""Whether a server will carry out every command that Automata sends, found without changing it."""

from typing import Any

from redis import Redis
from redis.exceptions import ResponseError

from events.log.servers.server import UnavailableError, refusal

# On the log's own keys, directly or from a script. KEY stands for each of them.
OWN = (
    *("XADD KEY * e v", "XLEN KEY", "XRANGE KEY - +", "XREAD STREAMS KEY 0", "EVAL return 1 KEY"),
    *("GET KEY", "SET KEY v", "DEL KEY", "EXISTS KEY", "EXPIRE KEY 1", "PERSIST KEY"),
    *("RENAME KEY KEY", "HSET KEY f v", "HGET KEY f", "HMGET KEY f", "HDEL KEY f", "HKEYS KEY"),
)
# RQ's, for the checker's jobs.
QUEUE = (
    *("RPUSH KEY v", "LPOP KEY", "LRANGE KEY 0 0", "LREM KEY 1 v", "BLMOVE KEY KEY LEFT RIGHT 1"),
    *("SADD KEY v", "SREM KEY v", "SMEMBERS KEY", "HSET KEY f v", "HGETALL KEY", "DEL KEY"),
    *("EXISTS KEY", "EXPIRE KEY 1", "EVALSHA 0 1 KEY", "SCRIPT LOAD return"),
    *("CLIENT SETNAME probe", "CLIENT INFO"),
)
OWN_KEYS = ("actors", "parcels", "beat:probe", "writer:probe", "staged:probe", "chat:probe")
QUEUE_KEYS = ("queues", "workers", "suspended", "queue:automata-", "job:", "worker:", "results:")
ACL = "~automata:* ~rq:* +@all -@dangerous +info"


def refused_commands(redis: Redis, workspace: str) -> dict[str, Exception]:
    """Each command or key that is refused, with the server's error.

    A server checks a transaction's commands as they are queued: their names, the user's rights,
    and whether it takes writes. The transaction is never run.
    """
    own = [f"automata:{{{workspace}}}:{name}" for name in ("log", *OWN_KEYS)]
    queue = [f"rq:{name}{workspace if name[-1] in ':-' else ''}" for name in QUEUE_KEYS]
    trials = [(own[0], command) for command in OWN] + [(queue[3], command) for command in QUEUE]
    trials += [(key, "SET KEY v GET") for key in (*own, *queue)]  # It reads and writes.
    commands = [[key if word == "KEY" else word for word in text.split()] for key, text in trials]
    pool: Any = redis.connection_pool
    connection = pool.get_connection()
    try:
        basics = [["EVAL", "return 1", "0"], ["MULTI"], ["EXEC"], ["MULTI"]]
        return _errors(connection, basics) or _errors(connection, commands)
    finally:
        connection.disconnect()  # Which drops the transaction.
        pool.release(connection)


def _errors(connection: Any, commands: list[list[str]]) -> dict[str, Exception]:
    connection.send_packed_command(connection.pack_commands(commands))
    errors: dict[str, Exception] = {}
    for command in commands:
        try:
            connection.read_response()
        except ResponseError as error:
            errors.setdefault(command[0], error)
    return errors


def is_passing(error: Exception) -> bool:
    """Whether it is the server's state that refuses, such as a full memory, and not its set-up."""
    code = getattr(error, "status_code", None)
    return isinstance(refusal(error), UnavailableError) and code not in ("NOPERM", "READONLY")
