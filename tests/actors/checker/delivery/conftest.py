from contextlib import closing

import pytest

from tests.actors.checker.delivery.team import Team


@pytest.fixture
def team(project, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.home / ".gitconfig"))
    with closing(Team(project, deliver="pr")) as made:
        yield made
