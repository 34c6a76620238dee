"""The stand-in's one repository: what is in it, and what people do there."""

import itertools
import os
import subprocess
import time
from collections import defaultdict

PROTECTION = """#!/bin/sh
grep -qx "$1" protected 2>/dev/null || exit 0
echo "error: GH006: Protected branch update failed for $1." >&2
exit 1
"""


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class Hub:
    """`owner` is gh's login, `maintainer` may write, and any other name may only read."""

    def __init__(self, bare, host):
        self.bare, self.host, self.owner, self.name = bare, host, "team", "project"
        self.page = f"https://{host}/{self.owner}/{self.name}"
        self.login, self.roles = "owner", {"owner": "admin", "maintainer": "maintain"}
        self.issues, self.pulls, self.logs = {}, {}, {}
        self.events, self.comments = defaultdict(list), defaultdict(list)
        self.reviews, self.review_comments = defaultdict(list), defaultdict(list)
        self.edits = defaultdict(list)  # Of a body, oldest first.
        self.check_runs, self.statuses = defaultdict(dict), defaultdict(dict)
        self._ids, self._time, self._merges = itertools.count(1001), 0, {}
        bare.mkdir(parents=True)
        self.git("init", "--quiet", "--bare", "--initial-branch=main")
        (bare / "hooks").mkdir(exist_ok=True)
        (bare / "hooks/update").write_text(PROTECTION)
        (bare / "hooks/update").chmod(0o755)

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"]
        argv, env = ["git", *identity, *arguments], {"PATH": os.environ["PATH"]}
        done = subprocess.run(argv, cwd=self.bare, env=env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return None if done.returncode else done.stdout.strip()

    def tip(self, branch):
        return self.git("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}", check=False)

    def protect(self, branch):
        with (self.bare / "protected").open("a") as names:
            names.write(f"refs/heads/{branch}\n")

    def now(self):
        """Each time a later second, as if people took their time."""
        self._time = max(self._time + 1, int(time.time()))
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._time))

    def _new(self, number, **fields):
        self.issues[number]["updated_at"] = now = self.now()
        return {"id": next(self._ids), "created_at": now, "updated_at": now, **fields}

    def open_issue(self, title, body="", by="maintainer"):
        number = len(self.issues) + 1
        issue = self.issues[number] = {"number": number, "state": "open", "labels": []}
        page = f"{self.page}/issues/{number}"
        issue |= self._new(number, title=title, body=body, user=user(by), html_url=page)
        return number

    def edit(self, number, by="maintainer", **fields):
        issue, edits = self.issues[number], self.edits[number]
        if "title" in fields:
            self._event(
                number, "renamed", by, rename={"from": issue["title"], "to": fields["title"]}
            )
        if "body" in fields:
            edits += [] if edits else [{"editedAt": issue["created_at"], "diff": issue["body"]}]
            edits.append({"editedAt": self.now(), "diff": fields["body"]})
        issue |= {**fields, "updated_at": self.now()}

    def label(self, number, name, by="maintainer"):
        self.issues[number]["labels"].append({"name": name})
        self._event(number, "labeled", by, label={"name": name})

    def unlabel(self, number, name, by="maintainer"):
        self.issues[number]["labels"].remove({"name": name})
        self._event(number, "unlabeled", by, label={"name": name})

    def _event(self, number, event, by, **more):
        self.events[number].append(self._new(number, event=event, actor=user(by), **more))

    def comment(self, number, body, by="maintainer"):
        self.comments[number].append(self._new(number, body=body, user=user(by)))
        return self.comments[number][-1]

    def review(self, number, state, body="", by="maintainer"):
        review = self._new(number, state=state, body=body, user=user(by), submitted_at=self.now())
        self.reviews[number].append(review)
        return review

    def comment_on_line(self, number, body, path, by="maintainer", state="COMMENTED", **more):
        """As on GitHub, it comes with a review of its own that has no text."""
        more |= {"pull_request_review_id": self.review(number, state, by=by)["id"], "line": 1}
        comment = self._new(number, body=body, user=user(by), path=path, diff_hunk="@@", **more)
        self.review_comments[number].append(comment)
        return comment

    def pull(self, number):
        pull, issue = self.pulls[number], self.issues[number]
        if issue["state"] == "open":
            pull["head"]["sha"] = self.tip(pull["head"]["ref"])
        return {name: value for name, value in issue.items() if name != "pull_request"} | pull

    def _merged_tree(self, number):
        pull = self.pull(number)
        tips = self.tip(pull["base"]["ref"]), pull["head"]["sha"]
        return tips, self.git("merge-tree", "--write-tree", *tips, check=False)

    def mergeable(self, number):
        """As on GitHub, the first to ask after a change only sets off the test."""
        tips, tree = self._merged_tree(number)
        known = self._merges.get(tips)
        self._merges[tips] = bool(tree)
        return known

    def close(self, number, by="maintainer"):
        self.edit(number, state="closed", closed_by=user(by))
        self._event(number, "closed", by)

    def merge(self, number, by="maintainer"):
        """Squashed."""
        (base, _), tree = self._merged_tree(number)
        commit = self.git("commit-tree", tree, "-p", base, "-m", self.issues[number]["title"])
        self.git("update-ref", f"refs/heads/{self.pulls[number]['base']['ref']}", commit)
        self.pulls[number] |= {"merged": True, "merged_at": self.now(), "merged_by": user(by)}
        self.close(number, by)

    def check_run(self, branch, name, conclusion, log=""):
        """A job of GitHub Actions on the branch's tip. With no conclusion it is still running."""
        job, commit = next(self._ids), self.tip(branch)
        self.logs[job] = "".join(f"{self.now()[:-1]}.0000000Z {x}\n" for x in log.splitlines())
        self.check_runs[commit][name] = {
            "id": job,
            "name": name,
            "head_sha": commit,
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
            "details_url": f"{self.page}/actions/runs/1/job/{job}",
            "app": {"slug": "github-actions"},
        }

    def status(self, branch, context, state, description=""):
        status = {"context": context, "state": state, "description": description}
        self.statuses[self.tip(branch)][context] = status
