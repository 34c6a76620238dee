"""The stand-in's answer to the one GraphQL query, in the shape of GitHub's published schema."""

from adapters.github.issue_history import QUERY

KINDS = {"labeled": "LabeledEvent", "unlabeled": "UnlabeledEvent", "renamed": "RenamedTitleEvent"}


def answer(hub, query, variables):
    assert (query, variables["owner"], variables["name"]) == (QUERY, hub.owner, hub.name)
    number = variables["number"]
    if number not in hub.issues or number in hub.pulls:
        error = {"type": "NOT_FOUND", "message": f"Could not resolve to an Issue {number}."}
        return {"data": {"repository": {"issue": None}}, "errors": [error]}
    issue, edits = hub.issues[number], hub.edits[number]
    kept = edits if len(edits) <= 100 else [edits[0], *edits[-99:]]
    changes = [change(event) for event in hub.events[number] if event["event"] in KINDS]
    pulls = (hub.pull(each) for each in hub.pulls)
    closing = (pull for pull in pulls if f"\nCloses #{number}\n" in (pull["body"] or ""))
    found = {
        "title": issue["title"],
        "body": issue["body"] or "",
        "createdAt": issue["created_at"],
        "lastEditedAt": edits[-1]["editedAt"] if edits else None,
        "userContentEdits": {"nodes": [{"deletedAt": None, **edit} for edit in reversed(kept)]},
        "timelineItems": {"nodes": changes[-100:]},
        "closedByPullRequestsReferences": {"nodes": list(map(closing_pull, closing))},
    }
    return {"data": {"repository": {"issue": found}}}


def change(event):
    node = {"__typename": KINDS[event["event"]], "createdAt": event["created_at"]}
    if event["event"] == "renamed":
        return node | {"previousTitle": event["rename"]["from"]}
    if event["event"] == "labeled":  # Here a bot's login has no suffix.
        node["actor"] = event["actor"] | {"login": event["actor"]["login"].removesuffix("[bot]")}
    return node | {"label": event["label"]}


def closing_pull(pull):
    return {
        "url": pull["html_url"],
        "state": "MERGED" if pull["merged"] else pull["state"].upper(),
        "headRefName": pull["head"]["ref"],
        "isCrossRepository": False,
    }
