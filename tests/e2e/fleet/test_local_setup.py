"""What a worktree takes from the owner's machine: the agent's files, keys, and its own place."""

import json
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import platformdirs
import pytest

from automata import registry
from tests.support.project import BARE, CALC, FIX, UNITTEST, Project
from tests.support.script import always, bash, when
from toolkit.git.branches import merge
from toolkit.git.repository import Repository

needs_git_crypt = pytest.mark.skipif(not shutil.which("git-crypt"), reason="needs git-crypt")


def drain(project, *flags, code=0):
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE, *flags)
    return project.automata("start", "--drain", code=code).stderr


@pytest.fixture
def nested(tmp_path):
    project = Project(tmp_path, "work/project")
    yield project
    project.close()


def test_a_worker_gets_the_owners_local_instructions_and_none_of_them_lands(nested):
    nested.commit({**CALC, ".gitignore": "CLAUDE.local.md\nnotes/\n"})
    instructions = {
        "CLAUDE.md": "Rule one. @notes/more.md",
        "notes/more.md": "Rule two.",
        "CLAUDE.local.md": "Rule three.",
        ".claude/rules/style.md": "Rule four.",
        "../CLAUDE.md": "Rule five.",
    }
    nested.write(instructions)
    nested.write({".claude/settings.json": json.dumps({"env": {"OPERATOR": "+"}})})
    nested.model(always(bash('sed "s/-/$OPERATOR/" calc.py > new; mv new calc.py; git add -A')))
    drain(nested)
    heard = "".join(path.read_text() for path in nested.home.glob(".claude/projects/*/*.jsonl"))
    assert [text for text in instructions.values() if text not in heard] == []
    assert nested.git("diff", "--name-only", "main", "automata/landed") == "calc.py"


def encrypt_python_files(project):
    project.commit({".gitattributes": "*.py filter=git-crypt diff=git-crypt\n"})
    subprocess.run(["git-crypt", "init"], cwd=project.root, env=project.env, check=True)
    project.commit(CALC)


@needs_git_crypt
@pytest.mark.slow
def test_an_unlocked_repository_is_worked_on_in_the_clear_and_lands_encrypted(project):
    encrypt_python_files(project)
    project.model(always(bash(FIX)))
    drain(project)
    assert project.git("grep", "-l", "GITCRYPT", "automata/landed", "calc.py")
    assert "a + b" in project.git("cat-file", "--filters", "automata/landed:calc.py")

    project.write({"test_calc.py": CALC["test_calc.py"].replace("5)", "-1)")})
    assert "test_adds" in project.automata("integrity", code=1).stdout


@needs_git_crypt
@pytest.mark.slow
def test_a_file_that_was_encrypted_does_not_land_in_the_clear(project):
    encrypt_python_files(project)
    project.model(when("Fix add", bash(f"{FIX}; echo > .gitattributes")))
    assert "calc.py would land unencrypted" in drain(project, "--max-loops", "1", code=1)


@needs_git_crypt
def test_two_changes_to_an_encrypted_file_are_merged_as_text(project):
    encrypt_python_files(project)
    project.commit({"apart.py": "a\nb\nc\nd\n", "same.py": "a\n"})
    project.git("switch", "--quiet", "--create", "other")
    project.commit({"apart.py": "A\nb\nc\nd\n", "same.py": "one\n"})
    project.git("switch", "--quiet", "main")
    project.commit({"apart.py": "a\nb\nc\nD\n", "same.py": "two\n"})
    with closing(Repository.open(project.root)) as repository:
        tree, conflicts = merge(repository, "main", "other")
        merged = repository.tree(tree)
        assert conflicts == ["same.py"]
        assert merged.read("apart.py") == b"A\nb\nc\nD\n"
        assert merged.read("same.py") == b"<<<<<<< ours\ntwo\n=======\none\n>>>>>>> theirs\n"
        assert all(map(merged.is_encrypted, ("apart.py", "same.py")))


def test_workspaces_move_out_of_a_state_folder_with_a_space(tmp_path, monkeypatch):
    former, tree = tmp_path / "Library/Application Support/automata", tmp_path / "tree"
    tree.mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv("AUTOMATA_HOME", str(former))
    before, host = registry.Registration(tree, None).register(), registry.host_name()
    (before / "log").write_text("kept")

    monkeypatch.setattr(platformdirs, "user_state_path", lambda _: former)
    for given in ("", str(former)):  # An installed service names the old one.
        monkeypatch.setenv("AUTOMATA_HOME", given)
        after = registry.Registration(tree, None).register()
        assert after.relative_to(tmp_path) == Path(".local/state/automata/workspaces", before.name)
        assert (after / "log").read_text() == (before / "log").read_text() == "kept"
        assert registry.host_name() == host
