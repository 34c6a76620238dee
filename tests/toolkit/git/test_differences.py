"""The files of a change, and each one's hunks."""

import subprocess
from contextlib import closing

from toolkit.git.differences import differences, hunks
from toolkit.git.repository import Repository

LINES = "".join(f"line {number}\n" for number in range(10))
CHANGE = r"""
git mv old 'néw	name'; chmod +x run; rm gone link dir; ln -s run link
mkdir dir; echo inner > dir/file; printf '\0' > binary; echo '@@ -1 +1 @@' >> edited
"""


def test_each_file_has_its_kind_its_counts_and_only_its_own_hunks(empty):
    names = ("run", "gone", "link", "dir", "edited")
    empty.commit({"old": LINES} | {name: f"{name}\n" for name in names})
    subprocess.run(["sh", "-ec", CHANGE], cwd=empty.root, env=empty.env, check=True)
    empty.commit({})
    with closing(Repository.open(empty.root)) as git:
        found = {file.path: file for file in differences(git, "HEAD^", "HEAD")}
        patches = {path: hunks(git, "HEAD^", "HEAD", file) for path, file in found.items()}
    assert {path: (f.status, f.kind, f.added, f.removed) for path, f in found.items()} == {
        "binary": ("A", "file", None, None),
        "dir": ("D", "", 0, 1),
        "dir/file": ("A", "file", 1, 0),
        "edited": ("M", "file", 1, 0),
        "gone": ("D", "", 0, 1),
        "link": ("T", "symlink", 1, 1),
        "néw\tname": ("R", "file", 0, 0),
        "run": ("M", "executable", 0, 0),
    }
    assert found["néw\tname"].old_path == "old"
    assert patches["dir"] == "@@ -1 +0,0 @@\n-dir"
    assert patches["edited"] == "@@ -1 +1,2 @@\n edited\n+@@ -1 +1 @@"
    assert patches["link"].startswith("@@ -1 +0,0 @@\n-link\n@@ -0,0 +1 @@\n+run")
    assert patches["run"] == patches["binary"] == patches["néw\tname"] == ""
