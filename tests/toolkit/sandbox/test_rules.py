import json
import random
from pathlib import Path

import pytest

from actors.checker.confinement.layout import Layout
from actors.checker.confinement.refusals import named_in
from actors.checker.confinement.search import fewest, learn
from actors.checker.verification.shell import Run
from events.settings import Settings
from toolkit.checkouts.install_files import decides_install
from toolkit.sandbox import seatbelt
from toolkit.sandbox.learned import Grant
from toolkit.sandbox.places import without_logins
from toolkit.sandbox.rules import access_to, in_order, pinned
from toolkit.testrunners.results import Results


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def layout(tmp_path):
    """All of it lies in a temporary folder, and the worktree in the state folder."""
    top = tmp_path.resolve()
    names = ("state/tree/.git", "state/server/socket", "project/.git/hooks/a", "home/.ssh/key")
    more = ("project/.git/worktrees/tree/HEAD", "project/.git/objects/a", "home/.bashrc")
    make(top, dict.fromkeys((*names, *more, "home/.cargo/bin/a", "home/data/a"), ""))
    git = (top / "project/.git", top / "project/.git/worktrees/tree")
    tree, private = top / "state/tree", (top / "state",)
    return Layout(tree, top / "project", git, top / "home", private, Settings(), {"TMP": str(top)})


def test_under_a_temporary_folder_the_home_the_project_and_the_state_stay_closed(layout):
    rules, top = layout.rules(()), layout.home.parent
    expected = {"other": "write", "home/a": "read", "project/a": "read", "home/.ssh/key": "secret"}
    expected |= {
        "state/server/socket": "hidden",
        "state/tree/a": "write",
        "state/tree/.git": "read",
    }
    assert {name: access_to(top / name, rules) for name in expected} == expected
    assert top in pinned(rules)


def test_no_grant_opens_the_state_gits_settings_or_what_is_run_later(layout):
    top = layout.home.parent
    closed = ["state", "state/server/socket", "state/tree/.git", "project/.git/hooks"]
    closed += ["project/.git", "project/.git/config", "home/.cargo/bin", "home/.bashrc"]
    kinds = ("write", "create", "read", "sockets")
    asked = {Grant(kind, str(top / name)) for name in closed for kind in kinds}
    rules = layout.rules(asked | layout.widest())
    assert [name for name in closed if access_to(top / name, rules) == "write"] == []
    assert access_to(top / "state/server/socket", rules) == "hidden"
    assert access_to(top / "home/data/a", rules) == "write"


@pytest.mark.parametrize(
    ("line", "grant"),
    [
        ("OSError: [Errno 30] Read-only file system: '{home}/data/new b'", "write ~/data"),
        ("Error: EROFS: read-only file system, mkdir '{home}/.app'", "add files to ~"),
        ("/bin/sh: 1: cannot create {home}/data/b: Read-only file system", "write ~/data"),
        ("open {home}/data/b: read-only file system", "write ~/data"),
        ("Load key {home}/.ssh/key: Permission denied", "read ~/.ssh/key"),
        ("touch: {home}/../state/a: Read-only file system", None),
        ("PermissionError: [Errno 13] Permission denied: '/etc/shadow'", None),
    ],
)
def test_a_refusal_is_read_as_the_grant_that_it_lacks(layout, line, grant):
    found = named_in(line.format(home=layout.home), layout, layout.rules(()))
    assert [str(each) for each in found] == ([grant] if grant else [])


@pytest.mark.parametrize("seed", range(20))
def test_dropping_rules_that_change_nothing_changes_nothing(seed):
    dice = random.Random(seed)
    paths = [Path("/", *dice.choices("ab", k=dice.randrange(5))) for _ in range(20)]
    rules = {path: dice.choice(["read", "write", "hidden"]) for path in paths[:8]}
    kept = dict(in_order(rules))
    assert [access_to(path, kept) for path in paths] == [access_to(path, rules) for path in paths]


@pytest.mark.parametrize("seed", range(20))
def test_the_search_ends_with_exactly_what_the_suite_needs(seed):
    dice = random.Random(seed)
    every = [Grant(kind, name) for kind in ("read", "write") for name in "abcd"]
    needed = frozenset(dice.sample(every, dice.randrange(1, 4)))
    guesses = dice.sample(every, 3)

    def attempt(grants):
        return Run(int(not needed <= grants), Results())

    suspects = [lambda _: guesses, lambda _: every]
    granted, run = fewest(attempt(needed), attempt(frozenset()), attempt, suspects)
    assert (granted, run.exit_code) == (needed, 0)


@pytest.mark.parametrize("codes", [[0, 0], [1, 0, 0], [0, 1, 0, 1, 0]])
def test_a_flaky_suite_earns_nothing(layout, codes):
    runs = (Run(code, Results(), stderr="Operation not permitted") for code in [*codes, *[0] * 30])
    failed = Run(1, Results(), stderr="Operation not permitted")
    assert learn(layout, failed, lambda _: next(runs))[0] == frozenset()


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("registry=https://a.test/\n//a.test/:_authToken=x\n", "registry=https://a.test/\n"),
        ("index-url = https://me:x@a.test/simple\n", "index-url = https://a.test/simple\n"),
        ("<server><id>a</id><password>x</password></server>", "<server><id>a</id></server>"),
        ("org.gradle.caching=true\nrepoPassword=x\n", "org.gradle.caching=true\n"),
        ('npmScopes:\n  a:\n    npmAuthToken: "x"\n', "npmScopes:\n  a:\n"),
        ('BUNDLE_PATH: "vendor"\nBUNDLE_A__TEST: "me:x"\n', 'BUNDLE_PATH: "vendor"\n'),
    ],
)
def test_a_package_managers_settings_keep_their_mirror_and_lose_their_login(text, left):
    assert without_logins(text.encode()).decode() == left


@pytest.mark.parametrize(
    ("command", "deciding"),
    [
        ("npm ci", ["scripts/helper.js", "scripts/setup.js"]),
        ("make install", ["get.sh", "scripts/helper.js", "scripts/setup.js"]),
    ],
)
def test_an_install_is_decided_by_its_manifests_and_the_scripts_that_it_runs(
    tmp_path, command, deciding
):
    scripts = {
        "postinstall": "npm run tools",
        "tools": "node scripts/setup",
        "test": "node src/a.js",
    }
    files = {
        "package.json": json.dumps({"scripts": scripts}),
        "Makefile": "test:\n\tnode src/a.js\ninstall: get\nget:\n\t./get.sh\n",
        "scripts/setup.js": "require('./helper')",
    }
    others = ["get.sh", "scripts/helper.js", "src/a.js"]
    make(tmp_path, files | dict.fromkeys(others, ""))
    changed = [*others, "scripts/setup.js", "web/yarn.lock"]
    assert decides_install(command, tmp_path, changed) == [*deciding, "web/yarn.lock"]


def test_a_seatbelt_profile_goes_from_the_outside_in_and_holds_no_path():
    odd = '/tmp/a") (allow default'
    rules = {Path(odd, "tree"): "write", Path(odd): "hidden", Path("/tmp"): "write"}
    _, _, profile, *values, _ = seatbelt.arguments(rules)
    assert values == ["-DP1=/tmp", f"-DP2={odd}", f"-DP3={odd}/tree", "-DP4=/tmp"]
    assert "/tmp" not in profile
    closing = profile.index('(deny network-outbound (remote unix-socket (subpath (param "P2"))))')
    assert closing < profile.index('(allow file-write* (subpath (param "P3")))')


@pytest.mark.parametrize("seed", range(10))
def test_folders_that_other_programs_wrote_in_meanwhile_are_not_granted(seed):
    written = [Grant("write", f"~/{number}") for number in range(500)]
    needed = frozenset(random.Random(seed).sample(written, 3))

    def attempt(grants):
        return Run(int(not needed <= grants), Results())

    assert fewest(attempt(needed), attempt(frozenset()), attempt, [lambda _: written])[0] == needed
