"""Work that is green in its worktree is red if its commit would not carry all of it."""

import pytest

from events.settings import OWN_BRANCH as LANDED
from projections.text.wording import render
from tests.actors.checker.rig import one_round
from tests.e2e.fleet.test_delivery import COMMIT, module
from tests.support.project import FIX

BUILDS_INSIDE = "git submodule update --init --quiet; echo built > sub/out.o"


def problems_of(mission):
    return " ".join(map(render, mission.checks.last.problems))


NEEDS = FIX + "; echo 'import os; {}' >> calc.py"
DROPPED = {
    "info/exclude": (module("private"), "private/text.py"),
    "own repository": (f"{module('pkg')}; git init -q pkg", "pkg/text.py"),
    "staged gitlink": (
        f"{module('pkg')}; cd pkg; git init -q; git add .; {COMMIT}; cd ..; git add -A",
        "pkg has its own .git",
    ),
    "unused repository": (f"{FIX}; git init -q site; echo 1 > site/a", "site/, which has its own"),
    "empty folder": ("mkdir out; " + NEEDS.format('os.listdir("out")'), "out/"),
    "edited install": (
        "echo 2 > deps/n; " + NEEDS.format('assert "2" in open("deps/n").read()'),
        "deps/n",
    ),
    "broken prepare": (f"{FIX}; touch unlocked", "cannot be prepared"),
    "line ends": (
        "printf 'a\\r\\n' > a.txt; " + NEEDS.format('assert os.path.getsize("a.txt") == 3'),
        "a.txt",
    ),
    "link": (f"{FIX}; ln -s $PWD/calc.py alias.py", "alias.py is a link"),
    "own path": (f"{FIX}; echo \"HERE = '$PWD'\" >> calc.py", "calc.py holds this worktree's"),
    "ignored test": (
        f"{FIX}; sed s/Calc/More/ test_calc.py > test_private.py",
        "test_private.py) some tests do not run",
    ),
    "key from a local file": (f"{FIX}; tail -1 local.py >> calc.py", "calc.py holds a secret"),
    "copy of a local file": (f"{FIX}; cp local.py example.py", "example.py is a copy"),
}


@pytest.mark.parametrize(("work", "named"), DROPPED.values(), ids=DROPPED)
def test_work_that_a_commit_would_not_carry_never_lands_and_is_named(project, work, named):
    project.commit({".gitignore": "deps/\nlocal.py\n", ".gitattributes": "* text=auto\n"})
    project.write({".git/info/exclude": "*private*\n"})
    project.write({"local.py": "PORT = 8123\nAPI_KEY = 'q7Zk29xMw41LbT0v'\n"})
    prepare = "mkdir -p deps; echo 1 > deps/n; ! test -f unlocked"
    mission = one_round(project, work, copy_files=("local.py",), prepare=prepare)
    assert mission.outcome == "exhausted"
    assert named in problems_of(mission)
    assert project.git("rev-parse", LANDED) == project.git("rev-parse", "main")


@pytest.fixture
def with_submodule(project, monkeypatch):
    inner = project.scratch / "inner"
    project.git("clone", "--quiet", str(project.root), str(inner))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    project.env["GIT_ALLOW_PROTOCOL"] = "file"
    project.git("submodule", "add", "--quiet", str(inner), "sub")
    project.commit({})
    return project


@pytest.mark.parametrize(
    ("inside", "named"),
    [("true", "undo those in sub/calc.py"), (f"git add .; {COMMIT}", "its remote lacks")],
)
def test_work_inside_a_submodule_is_a_red_round(with_submodule, inside, named):
    mission = one_round(with_submodule, f"{FIX}; cd sub; {FIX}; {inside}", prepare=BUILDS_INSIDE)
    assert named in problems_of(mission)


def test_what_a_build_leaves_in_a_submodule_stops_nothing_and_does_not_land(with_submodule):
    assert one_round(with_submodule, FIX, prepare=BUILDS_INSIDE).outcome == "passed"
    assert with_submodule.git("diff", "--name-only", "main", LANDED) == "calc.py"
