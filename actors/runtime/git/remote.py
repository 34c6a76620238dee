"""The git remote that hosts share. Only refs under `refs/automata/` ever go to it."""

from collections.abc import Iterable, Sequence

from actors.runtime.site import Site
from toolkit.errors import SetupError
from toolkit.git.repository import Repository

TRANSFER_SECONDS = 600.0
PLAINLY = ("--quiet", "--recurse-submodules=no")
PUSH = ("push", *PLAINLY, "--no-follow-tags", "--no-signed", "--no-verify")
FETCH = ("fetch", *PLAINLY, "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc")
REFS_AT_ONCE = 500  # A command line has a limit.


def unconfigured(host: str) -> str:
    return f"Hosts share their work through git: set AUTOMATA_GIT_REMOTE on {host}."


class Remote:
    def __init__(self, site: Site, main: Repository) -> None:
        if not site.remote:
            raise SetupError(unconfigured(site.host))
        self._site, self._main = site, main

    def push(self, missions: Iterable[str]) -> None:
        self._transfer(PUSH, self._all_of(missions))

    def fetch(self, missions: Iterable[str]) -> None:
        self._transfer((*FETCH, "--refmap="), self._all_of(missions))

    def delete(self, names: Iterable[str]) -> None:
        self._transfer(PUSH, [f":{self._site.refs}{name}" for name in names])

    def refs(self) -> dict[str, str]:
        listing = self._git(("ls-remote",), [f"{self._site.refs}*"]).decode(errors="replace")
        pairs = (line.split("\t") for line in listing.splitlines())
        return {name.removeprefix(self._site.refs): commit for commit, name in pairs}

    def _all_of(self, missions: Iterable[str]) -> list[str]:
        """Forced, for a step that was made again. A step has one host, so none undoes another's."""
        return [f"+{refs}:{refs}" for refs in (self._site.ref(name, "*") for name in missions)]

    def _transfer(self, command: Sequence[str], refspecs: list[str]) -> None:
        for first in range(0, len(refspecs), REFS_AT_ONCE):
            self._git(command, refspecs[first : first + REFS_AT_ONCE])

    def _git(self, command: Sequence[str], refs: list[str]) -> bytes:
        remote = ("--end-of-options", self._site.remote)
        return self._main.pipe(*command, *remote, *refs, timeout=TRANSFER_SECONDS)
