"""`automata integrity` on a real repository."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from automata.cli import cli

TEST = "def test_sums():\n    assert total([1, 2]) == 3\n"


def git(root, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", root, *identity, *arguments], check=True, capture_output=True)


def integrity(root, *arguments):
    return CliRunner().invoke(cli, ["integrity", "--cwd", str(root), *arguments])


@pytest.fixture
def root(tmp_path):
    (tmp_path / "test_shop.py").write_text(TEST)
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    return tmp_path


def test_a_test_moved_to_an_untracked_file_is_clean(root):
    (root / "test_shop.py").rename(root / "test_tötal sums.py")
    result = integrity(root)
    assert (result.exit_code, result.stdout) == (0, "Not weakened since HEAD.\n")


def test_a_committed_weakening_shows_against_an_earlier_base(root):
    (root / "test_shop.py").unlink()
    git(root, "commit", "-am", "Drop the test")
    assert integrity(root).exit_code == 0
    result = integrity(root, "--base", "HEAD~1", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["weakenings"] == [
        {
            "path": "test_shop.py",
            "test": "test_sums",
            "change": "test deleted or no longer collected",
        }
    ]


def test_control_characters_in_a_test_do_not_reach_the_terminal(root):
    (root / "test_shop.py").write_text(TEST.replace("== 3", "== '\x07\x1bc'"))
    result = integrity(root)
    assert result.exit_code == 1
    assert "'??c'" in result.stdout


def test_an_unknown_base_is_named(root):
    result = integrity(root, "--base", "nowhere")
    assert result.exit_code == 2
    assert "nowhere" in result.stderr


def test_a_folder_outside_git_is_a_set_up_error(tmp_path):
    result = integrity(tmp_path)
    assert result.exit_code == 2
    assert "not in a git repository" in result.stderr
