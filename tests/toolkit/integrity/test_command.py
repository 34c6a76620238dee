"""`automata integrity` on a real repository."""

import json
import os
import subprocess
import sys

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


def test_the_whole_repository_is_compared_from_a_subfolder_and_against_a_tag(root):
    git(root, "tag", "v1")
    (root / "docs").mkdir()
    (root / "test_shop.py").write_text(TEST.replace("== 3", "> 0"))
    git(root, "add", ".")
    result = integrity(root / "docs", "--base", "v1")
    assert result.exit_code == 1
    assert result.stdout.startswith("test_shop.py: test_sums: ")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf_8_is_reported_in_json(root):
    odd = (root / "test_shop.py").rename(root / os.fsdecode(b"test_\xff.py"))
    git(root, "add", ".")
    git(root, "commit", "-m", "Rename")
    odd.unlink()
    assert json.loads(integrity(root, "--json").stdout)["weakenings"][0]["path"] == odd.name


def test_an_unknown_base_is_named(root):
    result = integrity(root, "--base", "nowhere")
    assert result.exit_code == 2
    assert "nowhere" in result.stderr


def test_a_folder_outside_git_is_a_set_up_error(tmp_path):
    result = integrity(tmp_path)
    assert result.exit_code == 2
    assert "not in a git repository" in result.stderr
