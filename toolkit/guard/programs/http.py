"""HTTP clients: a request is judged by its method and the service that it goes to."""

from __future__ import annotations

import re

from toolkit.guard.call import ProgramCall
from toolkit.guard.rules import listed

_READING = ("GET", "HEAD", "OPTIONS")
WRITING = ("POST", "PUT", "PATCH", "DELETE")
_CURL_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json")


def curl(call: ProgramCall) -> None:
    data, uploads = call.values(*_CURL_DATA, "-F", "--form"), call.values("-T", "--upload-file")
    for path in uploads + [each.rpartition("@")[2] for each in data if "@" in each]:
        call.read(path)
    if call.has("-O", "--remote-name"):
        call.write((call.values("--output-dir") or ["."])[0])
    method = _method(
        call, "-X", "--request", sends=uploads or (data and not call.has("-G", "--get"))
    )
    for url in call.operands + call.values("--url"):
        if url.startswith("file://"):
            call.read(url.removeprefix("file://"))
        judge_request(call, method, url, " ".join([*data, call.stdin or ""]))


def wget(call: ProgramCall) -> None:
    data = call.values("--post-data", "--post-file", "--body-data")
    if not call.has("-O", "--output-document", "-P", "--directory-prefix", "--spider"):
        call.write(".")
    method = _method(call, "--method", sends=data)
    for url in call.operands:
        judge_request(call, method, url, " ".join(data))


def httpie(call: ProgramCall) -> None:
    operands = call.operands
    method = operands[0] if operands and operands[0].upper() in _READING + WRITING else ""
    url, *items = (operands[1:] if method else operands) or [""]
    sends = call.stdin or any("=" in item and "==" not in item for item in items)
    judge_request(call, method or ("POST" if sends else "GET"), url, " ".join(items))


def github_api(call: ProgramCall) -> None:
    if call.operands[:1] == ["api"]:
        fields = call.values("-f", "-F", "--field", "--raw-field", "--input")
        method = _method(call, "-X", "--method", sends=fields)
        body = " ".join([*fields, call.stdin or ""])
        judge_request(call, method, f"github/{''.join(call.operands[1:2])}", body)


def _method(call: ProgramCall, *options: str, sends: object) -> str:
    """The last that an option names, or else one that writes if the call sends anything."""
    return (call.values(*options) or ["POST" if sends else "GET"])[-1]


def judge_request(call: ProgramCall, method: str, url: str, body: str) -> None:
    host, _, path = url.lower().partition("?")[0].split("://")[-1].partition("/")
    host = host.rpartition("@")[2]
    # In a placeholder, such as that of $SLACK_WEBHOOK_URL, the words of the name are the labels.
    labels = set(re.split(r"[\0_.:]", host))
    writes = method.upper() not in _READING
    if "slack" in labels:
        action = path.rpartition("/")[2]
        is_api = "api/" in path and "." in action
        sends = (
            not listed("slack-read", action) if is_api else writes
        )  # Its API ignores the method.
        if sends:
            call.flag("slack")
    elif not writes or not host or listed("local-host", host.partition(":")[0]):
        return
    elif labels & {"github", "gh"}:
        is_query = path.endswith("graphql") and not re.search(r"\bmutation\b", body)
        if not is_query and not path.endswith("markdown"):
            call.flag("github-write")
    else:
        _judge_other_write(call, labels, path)


def _judge_other_write(call: ProgramCall, labels: set[str], path: str) -> None:
    steps = set(path.split("/"))
    if any(listed("search-engine-label", label) for label in labels):
        if not steps & {"_search", "_msearch", "_count", "_mget", "_analyze", "_sql"}:
            call.flag("db-write", "writes to a search server")
    elif any(listed("registry-label", label) for label in labels):
        call.flag("publish")
    elif any(listed("hosting-label", label) for label in labels) or steps & {"deploy", "deploys"}:
        call.flag("deploy", "changes a hosting service")
