"""The grants that runs of the owner's own code have shown a workspace to need, on this host."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from toolkit.errors import SetupError
from toolkit.files import write_whole

FILE = "sandbox-grants.json"
CLEARED_MAX = 100
Use = Literal["check", "prepare"]
SUBJECTS: dict[Use, str] = {"check": "the check", "prepare": "`prepare`"}


class Grant(msgspec.Struct, frozen=True, order=True):
    """Leave for one thing. "create" allows new entries in a folder, but no change to others."""

    kind: Literal["write", "create", "read", "sockets", "processes", "temporary", "unconfined"]
    path: str = ""

    def __str__(self) -> str:
        return _WORDS[self.kind].format(self.path)

    @property
    def line(self) -> str:
        """The grant as a line for a policy's [sandbox] table."""
        key = "write" if self.kind == "create" else self.kind
        return f"{key} = {json.dumps([self.path], ensure_ascii=False)}"


_WORDS = {
    "write": "write {}",
    "create": "add files to {}",
    "read": "read {}",
    "sockets": "connect to {}",
    "processes": "see the other processes",
    "temporary": "keep its temporary files in the tree",
    "unconfined": "run outside the sandbox",
}
PROCESSES = Grant("processes")
TEMPORARY = Grant("temporary")
UNCONFINED = Grant("unconfined")
FAILS_INSIDE = "the project's own code fails inside one, whatever it is granted"


def listed(grants: Iterable[Grant]) -> str:
    return ", ".join(map(str, sorted(grants)))


class LearnedGrants(msgspec.Struct):
    grants: dict[Use, frozenset[Grant]] = {}
    cleared: list[str] = []  # Fingerprints of failures that are known not to be the sandbox's.

    def of(self, use: Use) -> frozenset[Grant]:
        return self.grants.get(use, frozenset())

    @property
    def writes(self) -> list[str]:
        """The learned paths that may be written.

        For the agent, which runs the suite too. Not the last resorts, such as all of home.
        """
        narrow = (grant.path for grant in self.of("check") if grant.kind == "write")
        return sorted(path for path in narrow if path.startswith(("~/", "/")) and path != "/")

    def __str__(self) -> str:
        uses = self.grants.items()
        return "; ".join(f"{SUBJECTS[use]} may {listed(grants)}" for use, grants in uses if grants)


def load(state_dir: Path) -> LearnedGrants:
    try:
        return msgspec.json.decode((state_dir / FILE).read_bytes(), type=LearnedGrants)
    except FileNotFoundError:
        return LearnedGrants()
    except msgspec.DecodeError as error:
        raise SetupError(f"{state_dir / FILE} is damaged ({error}). Delete it.") from error


def remember(state_dir: Path, use: Use, grants: Iterable[Grant], *cleared: str) -> None:
    known = load(state_dir)
    known.grants[use] = known.of(use).union(grants)
    known.cleared = [*known.cleared[-CLEARED_MAX:], *cleared]
    write_whole(state_dir / FILE, msgspec.json.format(msgspec.json.encode(known)))
