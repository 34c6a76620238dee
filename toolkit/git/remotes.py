"""Reading a remote's branches, and pushing one commit to one of them."""

import os
import re
from urllib.parse import quote, urlsplit

from toolkit.git.command import GitError
from toolkit.git.store import Store

ASKING_SECONDS, TRANSFER_SECONDS = 60.0, 600.0
PLAINLY = ("--quiet", "--recurse-submodules=no")
FETCH = ("fetch", *PLAINLY, "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc")
LOGIN = re.compile(r"(?<=://)[^/\s]+@")
SCP_STYLE = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)")
OFFERED_LINK = re.compile(r"https?://\S*(?:pull|merge_requests|compare|review)\S*")
DETAIL_CHARS = 1500


class PushRefusedError(GitError):
    """The remote answered, and will not take the commit. The message holds its words."""


def address(store: Store, remote: str) -> str:
    """The remote's address as it is configured, without any login."""
    return LOGIN.sub("", store.setting(f"remote.{remote}.url"))


def push_address(store: Store, remote: str) -> str:
    return LOGIN.sub("", store.setting(f"remote.{remote}.pushurl")) or address(store, remote)


def heads(store: Store, remote: str, pattern: str, *, pushing: bool = False) -> dict[str, str]:
    """The commit of each of the remote's branches that matches, as it is now."""
    asked = ("ls-remote", "--end-of-options", _source(store, remote, pushing=pushing))
    listing = os.fsdecode(store.pipe(*asked, f"refs/heads/{pattern}", timeout=ASKING_SECONDS))
    pairs = (line.split("\t") for line in listing.splitlines())
    return {ref.removeprefix("refs/heads/"): commit for commit, ref in pairs}


def fetch(store: Store, remote: str, branch: str, *, pushing: bool = False) -> str:
    """Bring the remote-tracking branch up to date, and return its commit."""
    tracking = f"refs/remotes/{remote}/{branch}"
    source = ("--end-of-options", _source(store, remote, pushing=pushing))
    refspec = f"+refs/heads/{branch}:{tracking}"
    store.pipe(*FETCH, "--refmap=", *source, refspec, timeout=TRANSFER_SECONDS)
    return store.tip_of(tracking)


def _source(store: Store, remote: str, *, pushing: bool) -> str:
    return (pushing and store.setting(f"remote.{remote}.pushurl")) or remote


def push(store: Store, remote: str, branch: str, commit: str, *, over: str) -> str:
    """Add commits to a branch that is still at `over`, or make it if `over` is empty.

    Returns the link that the remote offers for opening a request, if any. The lease forces
    nothing, since the commit must descend from `over`.
    """
    if over and not store.holds(commit, over):
        raise GitError(f"{commit[:12]} lacks commits of {branch} on {remote}.")
    if store.setting("filter.lfs.process") and (store.common_dir / "lfs/objects").is_dir():
        # Git LFS uploads from a hook, and no hook runs here.
        store.pipe("lfs", "push", remote, commit, timeout=TRANSFER_SECONDS)
    ref = f"refs/heads/{branch}"
    done = store.as_user(
        *("-c", "core.hooksPath=/dev/null", "-c", f"remote.{remote}.mirror=false"),
        *("push", "--porcelain", "--recurse-submodules=no", "--no-follow-tags"),
        *(f"--force-with-lease={ref}:{over}", "--end-of-options", remote, f"{commit}:{ref}"),
        tolerate=1,
        timeout=TRANSFER_SECONDS,
    )
    status, told = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    if not done.returncode:
        return found[0] if (found := OFFERED_LINK.search(told)) else ""
    words = [line[7:].strip() for line in told.splitlines() if line.startswith("remote:")]
    if refusal := re.search(r"\[remote rejected\] \((.*)\)", status):
        raise PushRefusedError("\n".join([refusal[1], *filter(None, words)])[:DETAIL_CHARS])
    raise GitError(f"The push to {remote} failed: {LOGIN.sub('', told + status).strip()}")


def request_link(url: str, base: str, branch: str) -> str:
    """The page that opens a request for the branch. Empty for a remote with no web address."""
    parts = urlsplit(url)
    if parts.scheme in ("http", "https"):
        site, path = f"{parts.scheme}://{parts.netloc}", parts.path
    elif parts.scheme in ("ssh", "git"):
        site, path = f"https://{parts.hostname}", parts.path
    elif found := SCP_STYLE.fullmatch(url):
        site, path = f"https://{found[1]}", found[2]
    else:
        return ""
    project = f"{site}/{path.strip('/').removesuffix('.git')}"
    base, branch = quote(base), quote(branch)
    if "gitlab" in site:
        source, target = (f"merge_request%5B{end}_branch%5D" for end in ("source", "target"))
        return f"{project}/-/merge_requests/new?{source}={branch}&{target}={base}"
    if "bitbucket" in site:
        return f"{project}/pull-requests/new?source={branch}&dest={base}"
    return f"{project}/compare/{base}...{branch}"
