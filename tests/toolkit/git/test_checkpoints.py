"""No lost work: snapshots and rollbacks against real git."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.project import BARE, CALC
from tests.support.script import always, bash, when
from toolkit.git.command import GitError
from toolkit.git.ignore_rules import stray_caches
from toolkit.git.repository import Repository


def files(project):
    found = (p for p in project.root.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {str(path.relative_to(project.root)): path.read_text() for path in found}


def shell(project, command):
    subprocess.run(command, shell=True, cwd=project.root, env=project.env, check=True)


def checkpoint(repository):
    return repository.keep(repository.snapshot(), "refs/automata/test")


def test_a_deleted_file_returns_after_gc_and_the_index_and_stash_are_untouched(project):
    project.write({"calc.py": "stashed"})
    project.git("stash")
    project.write({"staged.txt": "1", "new.txt": "untracked"})
    project.git("add", "staged.txt")
    repository, index = Repository.open(project.root), (project.root / ".git/index").read_bytes()
    before, saved = files(project), checkpoint(repository)
    (project.root / "new.txt").unlink()
    project.git("gc", "--quiet", "--prune=now")
    (project.root / ".git/index.lock").touch()
    repository.restore(saved, "refs/automata/undo")
    assert files(project) == before
    assert (project.root / ".git/index").read_bytes() == index
    assert len(project.git("stash", "list").splitlines()) == 1


def test_untracked_and_ignored_files_survive_a_rollback_or_can_be_recovered(project):
    project.write({".gitignore": "*.log\n", "old.log": "ignored", "notes": "one", "box/a": "a"})
    repository = Repository.open(project.root)
    saved = checkpoint(repository)
    (project.root / "box/a").unlink()
    (project.root / "box").rmdir()
    project.write({".gitignore": "*.log\nnotes\nbox\n", "notes": "two", "box": "now a file"})
    project.write({"new.log": "ignored", "later.txt": "untracked"})
    after = files(project)
    undo = repository.restore(saved, "refs/automata/undo")
    expected = {".gitignore": "*.log\n", "notes": "one", "box/a": "a"}
    assert files(project) == CALC | expected | {"old.log": "ignored", "new.log": "ignored"}
    repository.restore(undo, "refs/automata/redo")
    assert files(project) == after


def test_a_checkpoint_that_fails_halfway_leaves_the_tree_as_it_was(project):
    project.write({".gitattributes": "*.bin filter=broken\n", "a.txt": "1", "b.bin": "2"})
    project.git("config", "filter.broken.clean", "false")
    project.git("config", "filter.broken.required", "true")
    before = files(project)
    with pytest.raises(GitError, match="filter"):
        Repository.open(project.root).snapshot()
    assert files(project) == before


def test_a_nested_repository_with_no_commit_does_not_stop_a_snapshot(project):
    project.git("init", "--quiet", "vendor")
    project.write({"vendor/a": "1", "z.txt": "1"})
    repository = Repository.open(project.root)
    assert repository.changes("HEAD", repository.snapshot()) == {"z.txt": "A"}


def test_a_worktree_whose_git_file_is_gone_never_touches_the_parent(project):
    inner = project.root / "inner"
    project.git("worktree", "add", "--quiet", "-b", "side", str(inner))
    (inner / ".git").unlink()
    (inner / "calc.py").write_text("changed")
    worktree = Repository.open(project.root).worktree(inner)
    assert worktree.changes("HEAD", worktree.snapshot()) == {"calc.py": "M"}
    worktree.restore("HEAD", "refs/automata/undo")
    assert (project.read("inner/calc.py"), project.git("diff", "HEAD")) == (CALC["calc.py"], "")


def test_rollback_restores_the_tree_from_before_a_round_and_can_be_undone(project):
    project.write({"draft": "mine"})
    project.model(when("Begin", bash("rm draft; echo 1 > one")), always(bash("echo 2 > two")))
    assert "deleted: draft" in project.run(*BARE, "--max-loops", "2", expect="exhausted")["stderr"]
    assert project.json("rollback")["changes"] == {"two": "D"}
    assert project.json("rollback", "--to", "1")["changes"] == {"draft": "A", "one": "D"}
    assert project.json("rollback", "--undo")["changes"] == {"draft": "D", "one": "A"}
    assert "no round 7" in project.automata("rollback", "--to", "7", code=2).stderr
    assert project.json("rollback", "--undo")["changes"] == {"two": "A"}
    assert "no rollback" in project.automata("rollback", "--undo", code=2).stderr


def test_a_rollback_spares_files_that_were_ignored_at_its_checkpoint(project):
    project.write({".gitignore": "*.db\n", "data/:app.db": "rows"})
    repository = Repository.open(project.root)
    saved = checkpoint(repository)
    project.write({".gitignore": "", "new.txt": "1"})
    repository.restore(saved, "refs/automata/undo")
    assert files(project) == CALC | {".gitignore": "*.db\n", "data/:app.db": "rows"}


@pytest.mark.parametrize(
    ("rules", "stray"),
    [
        ("", {"a/__pycache__/b.pyc", "fixtures/node_modules/x.js"}),
        ("node_modules/", {"a/__pycache__/b.pyc"}),
        ("!fixtures/node_modules/", {"a/__pycache__/b.pyc"}),
        ("node_modules/\r\n__pycache__/\r\n", set()),
    ],
)
def test_a_staged_cache_is_stray_unless_the_project_has_a_rule_about_it(project, rules, stray):
    paths = ["a/__pycache__/b.pyc", "fixtures/node_modules/x.js", "a/b.py", ".env", ":(top)x"]
    project.write({".gitignore": rules} | dict.fromkeys(paths, ""))
    project.git("add", "--force", "--all")
    with closing(Repository.open(project.root)) as repository:
        assert stray_caches(repository, repository.snapshot(), paths) == stray


@pytest.mark.parametrize(
    "change",
    [
        "true",
        "touch calc.py",
        "echo 1 >> calc.py",
        "rm calc.py",
        "chmod +x calc.py",
        "touch new",
        "mkdir -p a/b; touch a/b/new",
        "touch .env",
        "rm calc.py; ln -s test_calc.py calc.py",
    ],
)
def test_the_second_look_at_a_watched_tree_sees_what_a_whole_snapshot_sees(project, change):
    with closing(Repository.open(project.root)) as repository:
        with repository.working.watched() as (first, again):
            shell(project, change)
            second = again()
        assert second == repository.snapshot()
        assert (second == first) == (change in ("true", "touch calc.py", "touch .env"))


STAMP = "touch -t 202001010000 calc.py"
SPARSE = "git config core.sparseCheckout true; echo /calc.py > .git/info/sparse-checkout"
SPARSE += "; git read-tree -mu HEAD"


@pytest.mark.parametrize(
    ("before", "change", "seen"),
    [
        ("touch .env", "git add --force .env", {".env": "A"}),
        (
            "git update-index --skip-worktree calc.py; rm calc.py",
            "echo 1 > calc.py",
            {"calc.py": "M"},
        ),
        (SPARSE, "true", {}),
        (SPARSE, "touch conftest.py", {"conftest.py": "A"}),
        (SPARSE, "echo 1 > test_calc.py", {"test_calc.py": "M"}),
        (
            "git config core.trustctime false; git config core.checkStat minimal; "
            f"echo 1 > calc.py; {STAMP}; sleep 1.1",
            f"echo 2 > calc.py; {STAMP}",
            {"calc.py": "M"},
        ),
    ],
    ids=["staged", "skipped", "sparse", "sparse and new", "sparse and edited", "no ctime"],
)
def test_neither_the_user_s_index_nor_settings_hide_a_change(project, before, change, seen):
    shell(project, before)
    repository = Repository.open(project.root)
    with repository.working.watched() as (first, again):
        shell(project, change)
        second = again()
    assert repository.top_changes(first, second) == seen
    assert second == Repository.open(project.root).snapshot()


def test_a_rollback_in_a_sparse_checkout_keeps_it_sparse_and_covers_what_lies_outside(project):
    shell(project, SPARSE)
    project.write({"notes/mine": "1"})
    repository = Repository.open(project.root)
    before, saved = files(project), checkpoint(repository)
    project.write({"notes/mine": "2", "notes/new": "3"})
    repository.restore(saved, "refs/automata/undo")
    assert "test_calc.py" not in before
    assert files(project) == before


def test_outside_git_several_actors_may_be_the_first_to_open_the_checkpoints(empty):
    empty.write(CALC)

    def snapshot(private):
        with closing(Repository.open(empty.root, private)) as repository:
            return repository.snapshot()

    with ThreadPoolExecutor(4) as pool:
        folders = [empty.scratch / f"private-{n // 4}.git" for n in range(12)]
        assert len(set(pool.map(snapshot, folders))) == 1
