"""Which untracked files a snapshot takes: neither bulk data nor what was copied in."""

import random

import pytest

from toolkit.checkouts.copied import copy_ignored, copy_withheld
from toolkit.git import bulk
from toolkit.git.repository import Repository


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(bulk, "FILE_BYTES_MAX", 100)
    monkeypatch.setattr(bulk, "TOTAL_BYTES_MAX", 400)
    monkeypatch.setattr(bulk, "FILES_MAX", 10)


def added(repository):
    return sorted(repository.changes("HEAD", repository.snapshot()))


def worktree_of(project):
    project.git("worktree", "add", "--quiet", "-b", "side", str(project.scratch / "side"))
    main = Repository.open(project.root)
    return main, main.worktree(project.scratch / "side")


@pytest.mark.usefixtures("small_limits")
def test_bulk_data_is_left_out_and_named_and_the_source_beside_it_is_kept(project):
    pictures = {f"data/raw/{n}/{n}.jpg": "x" for n in range(20)}
    project.write(pictures | {"data/load.py": "1", "app.db": "x" * 101, "new.py": "1"})
    repository = Repository.open(project.root)
    assert added(repository) == ["data/load.py", "new.py"]
    assert repository.working.selection.uncovered() == [
        "app.db, which is bulk data",
        "data/raw/*.jpg (20 files), which is bulk data",
    ]
    assert not repository.read_object(project.git("hash-object", "app.db"))


@pytest.mark.usefixtures("small_limits")
def test_a_rollback_leaves_bulk_data_alone_even_after_it_shrank(project):
    project.write({"app.db": "x" * 101})
    saved = Repository.open(project.root).snapshot()
    project.write({"app.db": "rows", "new.py": "1"})
    Repository.open(project.root).restore(saved, "refs/automata/undo")
    assert project.git("status", "--porcelain") == "?? app.db"


@pytest.mark.usefixtures("small_limits")
def test_bulk_data_that_is_staged_or_outside_git_is_covered(project, tmp_path):
    project.write({"app.db": "x" * 101})
    project.git("add", "app.db")
    assert added(Repository.open(project.root)) == ["app.db"]
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/app.db").write_text("x" * 101)
    private = Repository.open(tmp_path / "plain", tmp_path / "private.git")
    assert list(private.files(private.snapshot())) == ["app.db"]


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("seed", range(30))
def test_what_is_not_bulk_is_within_the_limits_and_nothing_goes_while_all_is(seed):
    rng = random.Random(seed)
    sizes = {
        f"{rng.choice(['', 'a/', 'a/b/', 'c.d/'])}{n}{rng.choice(['', '.py', '.1'])}": size
        for n, size in enumerate(rng.choices([0, 5, 60, 100, 101], k=rng.randrange(30)))
    }

    def within(amounts):
        return len(amounts) <= 10 and sum(amounts) <= 400 and max(amounts, default=0) <= 100

    chosen = bulk.choose_bulk(sizes)
    assert within([size for p, size in sizes.items() if not {p, bulk.group_of(p)} & chosen])
    assert bool(chosen) != within(sizes.values())


@pytest.mark.parametrize(
    "agent", [(), ("add", "--all"), ("add", "--force", "."), ("rm", "-qf", ".gitignore")]
)
def test_what_was_copied_in_is_in_no_snapshot_whatever_the_agent_does(project, agent):
    project.commit({".gitignore": "local.py\nkeys/\n", "notes/shared.md": "1"})
    project.write(
        {"local.py": "KEY", "keys/a": "KEY", "notes/mine.md": "1", "notes/shared.md": "2"}
    )
    main, tree = worktree_of(project)
    copy_withheld(main, tree, ["notes", "absent"])
    copy_ignored(main, tree, ("local.py", "keys"))
    assert (tree.root / "notes/mine.md").exists()
    (tree.root / ".gitignore").write_text("!local.py\n")
    (tree.root / "notes/new.md").write_text("work")
    if agent:
        tree.run(*agent)
    assert added(main.worktree(tree.root)) == [".gitignore", "notes/new.md"]


def test_a_file_that_was_added_by_force_stays_work_in_a_tree_made_anew(project):
    project.commit({".gitignore": "lib/\n"})
    project.write({"lib/text.py": "1"})
    project.git("add", "--force", "lib")
    work = Repository.open(project.root).snapshot()
    _, tree = worktree_of(project)
    tree.restore(work, "refs/automata/undo")
    tree.track_all_of(work)
    assert tree.snapshot() == work


def test_a_file_and_a_folder_can_take_each_others_place(project):
    project.commit({"box/a": "1"})
    project.git("rm", "-rq", "box", "calc.py")
    project.git("reset", "-q")
    project.write({"box": "1", "calc.py/a": "1"})
    assert added(Repository.open(project.root)) == ["box", "box/a", "calc.py", "calc.py/a"]


@pytest.mark.usefixtures("small_limits")
def test_data_that_is_rewritten_again_and_again_becomes_bulk(project, monkeypatch):
    monkeypatch.setattr("toolkit.git.untracked.VERSIONED_BYTES_MIN", 50)
    repository, taken = Repository.open(project.root), []
    for size in range(90, 96):
        project.write({"app.db": "x" * size, "new.py": "x" * (size - 50)})
        taken.append(added(repository))
        assert added(repository) == taken[-1]
    assert taken == [["app.db", "new.py"]] * 3 + [["new.py"]] * 3
