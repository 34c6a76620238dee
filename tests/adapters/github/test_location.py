import os

import pytest

from adapters.github.location import locate
from toolkit.git.repository import Repository


@pytest.mark.parametrize(
    ("address", "config", "environment", "expected"),
    [
        ("https://user:word@GitHub.com/a/b.git/", {}, {}, "github.com/a/b"),
        ("git@github.com:a/b.js.git", {}, {}, "github.com/a/b.js"),
        ("ssh://git@ssh.github.com:443/a/b", {}, {}, "github.com/a/b"),
        ("gh:a/b", {"url.https://github.com/.insteadOf": "gh:"}, {}, "github.com/a/b"),
        ("https://github.com/a/b", {"url./m/.insteadOf": "https://"}, {}, "github.com/a/b"),
        ("https://logged-in.example/a/b", {}, {}, "logged-in.example/a/b"),
        ("https://x.example:8443/a/b", {}, {"GH_HOST": "x.example:8443"}, "x.example:8443/a/b"),
        ("/remote.git", {}, {"GH_REPO": "c/d", "GH_HOST": "x.example"}, "x.example/c/d"),
        ("/remote.git", {}, {"GH_REPO": "x.example/c/d"}, "x.example/c/d"),
        ("git@github.com:me/b", {"remote.origin.gh-resolved": "a/b"}, {}, "github.com/a/b"),
        ("https://gitlab.example/a/b", {}, {"GH_ENTERPRISE_TOKEN": "dummy"}, "None"),
        ("/remote.git", {}, {}, "None"),
    ],
)
def test_the_repository_is_the_one_that_gh_means(project, address, config, environment, expected):
    project.git("remote", "add", "origin", address)
    for setting in config.items():
        project.git("config", *setting)
    (project.home / "hosts.yml").write_text("logged-in.example:\n    user: owner\n")
    given = {"PATH": os.environ["PATH"], "GH_CONFIG_DIR": str(project.home), **environment}
    assert str(locate(Repository.open(project.root), "origin", given)) == expected
