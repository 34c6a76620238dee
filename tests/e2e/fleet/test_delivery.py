"""A pass in the queue means that a clean checkout of the commit, prepared, passes the check."""

import pytest

from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash, when

LANDED = "automata/landed"
ADD = "def add(a, b):\\n    return a + b\\n"
USES = "echo 'from {}.text import add' > calc.py"
COMMIT = "git -c user.name=A -c user.email=a@example.com commit -qm Work"


def drained(project, *flags, test=UNITTEST, code=0):
    project.automata("mission", "add", "--goal", "Fix add", "--test", test, *BARE, *flags)
    project.automata("start", "--drain", code=code)
    return project.missions()["M-001"]


def landed(project):
    return project.git("ls-tree", "-r", "--name-only", LANDED).split()


def module(folder):
    return f"mkdir -p {folder}; printf '{ADD}' > {folder}/text.py; {USES.format(folder)}"


def test_an_ignored_file_that_the_work_needs_is_a_red_round_until_git_has_it(project):
    project.commit({".gitignore": "lib/\n*.log\n"})
    project.model(
        when("lib/text.py", bash("git add --force lib/text.py")),
        always(bash(f"{module('lib')}; echo notes > notes.log")),
    )
    mission = drained(project)
    assert (mission["rounds"], "lib/text.py" in landed(project)) == (2, True)
    assert "it passed in a clean checkout of the commit too" in mission["evidence"]
    assert any(gap.endswith("): notes.log") for gap in mission["gaps"])
    kept = (project.scratch / "state").glob("workspaces/*/worktrees/*/notes.log")
    assert [path.read_text() for path in kept] == ["notes\n"]
    assert len(project.git("worktree", "list").splitlines()) == 1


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
    config = 'copy_files = ["local.py"]\nprepare = "mkdir deps; echo 1 >deps/n; ! test -f unlocked"'
    project.write({".git/info/exclude": "*private*\n", ".automata/config.toml": config})
    project.write({"local.py": "PORT = 8123\nAPI_KEY = 'q7Zk29xMw41LbT0v'\n"})
    project.model(always(bash(work)))
    assert drained(project, "--max-loops", "1", code=1)["outcome"] == "exhausted"
    assert named in " ".join(project.events("check_finished")[-1]["problems"])
    assert project.git("rev-parse", LANDED) == project.git("rev-parse", "main")


@pytest.fixture
def with_submodule(project):
    inner = project.scratch / "inner"
    project.git("clone", "--quiet", str(project.root), str(inner))
    (project.home / ".gitconfig").write_text('[protocol "file"]\n\tallow = always\n')
    project.env["GIT_ALLOW_PROTOCOL"] = "file"
    project.git("submodule", "add", "--quiet", str(inner), "sub")
    prepare = "git submodule update --init --quiet; echo built > sub/out.o"
    project.commit({".automata/config.toml": f'prepare = "{prepare}"\n'})
    return project


@pytest.mark.parametrize(
    ("inside", "named"),
    [("true", "undo those in sub/calc.py"), (f"git add .; {COMMIT}", "its remote lacks")],
)
def test_work_inside_a_submodule_is_a_red_round(with_submodule, inside, named):
    with_submodule.model(always(bash(f"{FIX}; cd sub; {FIX}; {inside}")))
    drained(with_submodule, "--max-loops", "1", code=1)
    assert named in " ".join(with_submodule.events("check_finished")[-1]["problems"])


def test_what_a_build_leaves_in_a_submodule_stops_nothing_and_does_not_land(with_submodule):
    with_submodule.model(always(bash(FIX)))
    assert drained(with_submodule)["rounds"] == 1
    assert with_submodule.git("diff", "--name-only", "main", LANDED) == "calc.py"


def test_a_copied_file_does_not_land_when_its_ignore_rule_goes(project):
    project.commit({".gitignore": "local.py\n"})
    project.write({"local.py": "A = 1\n", ".automata/config.toml": 'copy_files = ["local.py"]'})
    project.model(always(bash(f"{FIX}; echo > .gitignore; git add -A; {COMMIT}")))
    drained(project, test=f"test -f local.py && {UNITTEST}")
    assert landed(project) == [".gitignore", "calc.py", "test_calc.py"]


def test_the_clean_checkout_is_on_a_branch_that_goes_with_it(project):
    project.model(always(bash(FIX)))
    drained(project, test=f"git symbolic-ref HEAD && {UNITTEST}")
    assert "clean" not in project.git("branch", "--list")


def test_work_that_leans_on_the_owners_checkout_or_packages_is_a_red_round(project):
    project.commit({".gitignore": "lib/\n", "requirements.txt": "", "old.py": "import psutil\n"})
    project.write({"lib/helper.py": ""})
    imports = f'import sys; sys.path.append("{project.root}/lib"); import helper, psutil, msgspec'
    project.model(always(bash(f"{FIX}; echo '{imports}' >> calc.py")))
    drained(project, "--max-loops", "1", test="python -m unittest -v", code=1)
    said = project.automata("mission", "show", "M-001").stdout
    assert f"calc.py names {project.root}" in said
    assert "calc.py needs msgspec" in said
    assert "needs psutil" not in said


def test_what_prepare_builds_follows_the_work_and_what_it_copies_is_the_owners(project):
    project.commit({".gitignore": "local.txt\n"})
    prepare = f"mkdir -p build && cp *.py build && cp {project.root}/local.txt build"
    project.write({"local.txt": "", ".automata/config.toml": f'prepare = "{prepare}"'})
    project.model(always(bash(FIX)))
    assert drained(project, test=f"{UNITTEST.replace('-v', 'discover -v')} -s build")["rounds"] == 1
    assert landed(project) == [".gitignore", "calc.py", "test_calc.py"]
