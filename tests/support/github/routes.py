"""The operations that the stand-in serves. Each returns a status and what it knows of the reply."""

ROUTES = {}


def route(method, path):
    def register(handler):
        ROUTES[method, f"/repos/{{owner}}/{{repo}}{path}"] = handler
        return handler

    return register


def invalid(**error):
    errors = [{"resource": "PullRequest", "code": "custom", **error}]
    return 422, {"message": "Validation Failed", "errors": errors}


@route("GET", "")
def repository(hub, query, body):
    return 200, {"full_name": f"{hub.owner}/{hub.name}", "default_branch": "main"}


@route("GET", "/collaborators/{username}/permission")
def permission(hub, query, body, username):
    if hub.roles.get(hub.login) == "read":
        return 403, {"message": "Must have push access to view collaborator permission."}
    role = hub.roles.get(username, "read")
    legacy = {"maintain": "write", "triage": "read"}.get(role, role)
    return 200, {"permission": legacy, "role_name": role}


@route("GET", "/issues")
def issues(hub, query, body):
    wanted = set(filter(None, query.get("labels", "").split(",")))
    found = [
        issue
        for issue in hub.issues.values()
        if query.get("state", "open") in ("all", issue["state"])
        if wanted <= {label["name"] for label in issue["labels"]}
    ]
    return 200, found if query.get("direction") == "asc" else found[::-1]


@route("GET", "/issues/{issue_number}")
def issue(hub, query, body, number):
    return 200, hub.issues[int(number)]


@route("GET", "/issues/{issue_number}/events")
def events(hub, query, body, number):
    return 200, hub.events[int(number)]


@route("GET", "/issues/{issue_number}/comments")
def comments(hub, query, body, number):
    return 200, hub.comments[int(number)]


@route("POST", "/issues/{issue_number}/comments")
def comment(hub, query, body, number):
    return 201, hub.comment(int(number), body["body"], by=hub.login)


@route("GET", "/pulls")
def pulls(hub, query, body):
    found = [hub.pull(number) for number in reversed(hub.pulls)]
    return 200, [
        {name: value for name, value in pull.items() if name not in ("mergeable", "merged")}
        for pull in found
        if query.get("state", "open") in ("all", pull["state"])
        if query.get("head") in (None, pull["head"]["label"])
    ]


@route("POST", "/pulls")
def open_pull(hub, query, body):
    label = body["head"] if ":" in body["head"] else f"{hub.owner}:{body['head']}"
    head = {"label": label, "ref": label.partition(":")[2]}
    for field, branch in (("head", head["ref"]), ("base", body["base"])):
        if not hub.tip(branch):
            return invalid(field=field, code="invalid")
    if any(p["head"]["label"] == label and p["state"] == "open" for p in map(hub.pull, hub.pulls)):
        return invalid(message=f"A pull request already exists for {label}.")
    if hub.git("rev-list", "--count", f"{body['base']}..{head['ref']}") == "0":
        return invalid(message=f"No commits between {body['base']} and {head['ref']}")
    if len(body.get("body", "")) > 65536 or len(body["title"]) > 256:
        return invalid(message="It is too long")
    number = hub.open_issue(body["title"], body.get("body"), by=hub.login)
    hub.issues[number] |= {"pull_request": {}, "html_url": f"{hub.page}/pull/{number}"}
    base = {"ref": body["base"], "sha": hub.tip(body["base"])}
    hub.pulls[number] = {"head": head, "base": base, "merged": False, "merged_at": None}
    return 201, hub.pull(number) | {"mergeable": None}


@route("GET", "/pulls/{pull_number}")
def pull(hub, query, body, number):
    return 200, hub.pull(int(number)) | {"mergeable": hub.mergeable(int(number))}


@route("PATCH", "/pulls/{pull_number}")
def edit_pull(hub, query, body, number):
    hub.edit(int(number), **body)
    return 200, hub.pull(int(number))


@route("GET", "/pulls/{pull_number}/reviews")
def reviews(hub, query, body, number):
    return 200, hub.reviews[int(number)]


@route("GET", "/pulls/{pull_number}/comments")
def review_comments(hub, query, body, number):
    return 200, hub.review_comments[int(number)]


@route("POST", "/pulls/{pull_number}/comments/{comment_id}/replies")
def reply(hub, query, body, number, thread):
    firsts = {c["id"]: c for c in hub.review_comments[int(number)] if "in_reply_to_id" not in c}
    first = firsts[int(thread)]
    return 201, hub.comment_on_line(
        int(number), body["body"], first["path"], by=hub.login, in_reply_to_id=first["id"]
    )


@route("GET", "/commits/{ref}/check-runs")
def check_runs(hub, query, body, ref):
    runs = list(hub.check_runs[hub.tip(ref) or ref].values())
    return 200, {"total_count": len(runs), "check_runs": runs}


@route("GET", "/commits/{ref}/status")
def status(hub, query, body, ref):
    found = list(hub.statuses[hub.tip(ref) or ref].values())
    states = {each["state"] for each in found}
    state = "success" if states == {"success"} else "pending"
    state = "failure" if states & {"failure", "error"} else state
    return 200, {"state": state, "total_count": len(found), "statuses": found}


@route("GET", "/actions/jobs/{job_id}/logs")
def job_log(hub, query, body, job):
    return 302, f"/logs/{job}"
