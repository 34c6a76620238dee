"""A pass in the queue means that a clean checkout of the commit, prepared, passes the check."""

from tests.support.played import played
from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash, when

LANDED = "automata/landed"
ADD = "def add(a, b):\\n    return a + b\\n"
USES = "echo 'from {}.text import add' > calc.py"
COMMIT = "git -c user.name=A -c user.email=a@example.com commit -qm Work"


def drained(project):
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    project.automata("start", "--drain")
    return project.missions()["M-001"]


def queued(project, script, **settings):
    return played(project, script, in_place=False, **settings)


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
    assert "it passed in a clean checkout too" in mission["evidence"]
    assert any(gap.endswith("): notes.log") for gap in mission["gaps"])
    kept = (project.scratch / "state").glob("workspaces/*/worktrees/*/notes.log")
    assert [path.read_text() for path in kept] == ["notes\n"]
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_a_copied_file_does_not_land_when_its_ignore_rule_goes(project):
    project.commit({".gitignore": "local.py\n"})
    project.write({"local.py": "A = 1\n"})
    script = f"{FIX}; echo > .gitignore; git add -A; {COMMIT}"
    queued(project, script, copy_files=("local.py",), test=f"test -f local.py && {UNITTEST}")
    assert landed(project) == [".gitignore", "calc.py", "test_calc.py"]


def test_the_clean_checkout_is_on_a_branch_that_goes_with_it(project):
    queued(project, FIX, test=f"git symbolic-ref HEAD && {UNITTEST}")
    assert "clean" not in project.git("branch", "--list")


def test_work_that_leans_on_the_owners_checkout_or_packages_is_a_red_round(project):
    project.commit({".gitignore": "lib/\n", "requirements.txt": "", "old.py": "import psutil\n"})
    project.write({"lib/helper.py": ""})
    imports = f'import sys; sys.path.append("{project.root}/lib"); import helper, psutil, msgspec'
    script = f"{FIX}; echo '{imports}' >> calc.py"
    result = queued(project, script, test="python -m unittest -v", expect="exhausted")
    said = "\n".join(result["evidence"])
    assert f"calc.py names {project.root}" in said
    assert "calc.py needs msgspec" in said
    assert "needs psutil" not in said


def test_what_prepare_builds_follows_the_work_and_what_it_copies_is_the_owners(project):
    project.commit({".gitignore": "local.txt\n"})
    prepare = f"mkdir -p build && cp *.py build && cp {project.root}/local.txt build"
    project.write({"local.txt": ""})
    test = f"{UNITTEST.replace('-v', 'discover -v')} -s build"
    assert queued(project, FIX, prepare=prepare, test=test)["rounds"] == 1
    assert landed(project) == [".gitignore", "calc.py", "test_calc.py"]
