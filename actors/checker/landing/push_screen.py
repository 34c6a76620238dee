"""What in the commits to be pushed needs the owner's yes: CI files, and secrets."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from actors.checker.verification.work import truncate_names
from actors.runtime.site import Site
from events.causes.delivery import PushHeld
from events.checks import DeliveredBranch
from projections.mission import Mission
from toolkit.conventions.ci_files import is_ci_file
from toolkit.git.repository import Repository
from toolkit.secrets.files import text_of
from toolkit.secrets.forge_logins import login_files
from toolkit.secrets.project_mask import less_tracked
from toolkit.secrets.redaction import shaped_secrets, spellings
from toolkit.secrets.values import in_secret_file, in_variables
from toolkit.user_folders import home_in


def reason_to_hold(
    site: Site,
    main: Repository,
    mission: Mission,
    branch: DeliveredBranch,
    published: Sequence[str],
) -> PushHeld | None:
    """Looks at each commit that the remote lacks, since a later one cannot take a secret back."""
    known = _known_secrets(site, mission, branch.base_commit)
    ci, secret = set(), set()
    for path, blob, before in _changes(main, branch.commit, published):
        if is_ci_file(path):
            ci.add((path, blob))
        if blob and _adds_a_secret(_text(main, blob), [_text(main, b) for b in before if b], known):
            secret.add((path, blob))
    if not ci and not secret:
        return None
    key = hashlib.sha256(repr((sorted(ci), sorted(secret))).encode()).hexdigest()[:16]
    names = (truncate_names({path for path, _ in found}) for found in (ci, secret))
    return PushHeld(branch.branch, branch.remote, key, *names)


def _known_secrets(site: Site, mission: Mission, base: str) -> Mapping[str, str]:
    names = site.mask(mission).names | in_variables(site.environment)
    home = home_in(site.environment)
    for path in login_files(home, site.environment):
        names |= in_secret_file(path.name, text_of(path))
    return less_tracked(names, site.root, base).names


def _changes(
    main: Repository, commit: str, published: Sequence[str]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each path that a commit has unlike all its parents, with its blob and theirs."""
    for line in main.run("rev-list", "--parents", commit, "--not", *published).splitlines():
        each, *parents = line.split()
        files, *earlier = map(main.files, (each, *parents))
        for path in set(files).union(*earlier):
            before = [tree.get(path, "") for tree in earlier]
            if files.get(path, "") not in before:
                yield path, files.get(path, ""), before


def _text(main: Repository, blob: str) -> str:
    return (main.read_object(blob) or b"").decode(errors="replace")


def _adds_a_secret(text: str, before: Sequence[str], known: Mapping[str, str]) -> bool:
    found = [form for value in known for form in spellings(value) if form in text]
    # An unknown password in an address is nearly always an example.
    found += [value for value in shaped_secrets(text) if f":{value}@" not in text]
    return any(all(value not in old for old in before) for value in found)
