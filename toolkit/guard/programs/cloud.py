"""Remote hosts, and cloud commands whose operations are too many to list."""

from __future__ import annotations

from toolkit.guard.call import ProgramCall
from toolkit.guard.rules import listed


def ssh(call: ProgramCall) -> None:
    script = " ".join(call.from_operand(1)) or call.stdin
    if script and call.operands:
        call.run_script(script, "remote")


def file_transfer(call: ProgramCall) -> None:
    words = set(" ".join([*call.arguments, call.stdin or ""]).split())
    if words & {"put", "mput", "rm", "rmdir", "rename", "mkdir", "-R"}:
        call.flag("deploy")


def aws(call: ProgramCall) -> None:
    if len(call.operands) < 2 or call.operands[-1] == "help":
        return
    service, operation, *rest = call.operands
    emulated = any(
        "localhost" in url or "127.0.0.1" in url for url in call.values("--endpoint-url")
    )
    if service == "s3" and operation in ("cp", "sync") and rest[1:] and "s3://" not in rest[1]:
        call.write(rest[1])
    elif not (emulated or listed("aws-read", operation) or service in ("configure", "sso", "sts")):
        is_data = service in ("dynamodb", "rds-data") and "table" not in operation
        call.flag("db-write" if is_data else "deploy", "changes a cloud account")


def by_verb(call: ProgramCall) -> None:
    """Judge `gcloud`, `az` and the like by their first verb, which follows the groups' names."""
    if not call.operands or listed("cloud-local-group", call.operands[0]):
        return
    verbs = call.operands[1:] if call.argv[:2] == ["gcloud", "deploy"] else call.operands
    words = [word for operand in verbs for word in operand.split(":")]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if listed("cloud-read", word) or following in ("show", "list"):  # As in `fly scale show`.
            return
        if listed("cloud-change", word):
            call.flag("deploy")
            return


def bucket_copy(call: ProgramCall) -> None:
    """Handle `gsutil`, `rclone` and the like: a copy changes its last operand."""
    if {"cp", "copy", "copyto", "sync", "rsync", "mirror", "put"} & set(call.operands[:2]):
        if ":" in call.operands[-1]:
            call.flag("deploy", "uploads to cloud storage")
        else:
            call.write(call.operands[-1])
    elif call.name == "gcloud":
        by_verb(call)


def docker_host(call: ProgramCall) -> None:
    """Handle a call to another Docker daemon.

    With a remote daemon, containers are no longer local ones.
    """
    variables = call.scope.variables
    own = call.options_before(0)
    daemon = " ".join([*own.values("-H", "--host", "--context"), variables.get("DOCKER_HOST", "")])
    remote = "ssh://" in daemon or "prod" in daemon or "staging" in daemon
    if remote and call.scope.machine == "local":
        scope = call.scope.child(machine="remote")
        call.inspection.run([call.name, *call.from_operand(0)], scope, call.stdin)
